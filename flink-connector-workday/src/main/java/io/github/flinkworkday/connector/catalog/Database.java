package io.github.flinkworkday.connector.catalog;

import io.github.flinkworkday.connector.table.WorkdayTableFactory;

import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.factories.FactoryUtil;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Where the tables of one of the catalog's databases come from. Its methods may ask Workday. */
interface Database {
    List<String> tableNames();

    Optional<CatalogTable> table(String name);

    static CatalogTable workdayTable(Schema schema, String comment, Map<String, String> options) {
        Map<String, String> all = new TreeMap<>(options);
        all.put(FactoryUtil.CONNECTOR.key(), new WorkdayTableFactory().factoryIdentifier());
        return CatalogTable.newBuilder().schema(schema).comment(comment).options(all).build();
    }
}
