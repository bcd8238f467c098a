package io.github.flinkworkday.lakehouse.iceberg;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.LakeAddress;

import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

import java.util.List;
import java.util.Locale;

/** How a catalog spells the names of schemas and tables. */
record TableNames(LakeAddress lake) {
    private static final String LEDGER = "_workday_";

    /** Goes before a ledger's name where no name may start with an underscore, as in S3 Tables. */
    private static final String LEAD = "flink";

    Namespace namespace(String schema) {
        return Namespace.of(spelled(schema));
    }

    /** The names that a table may be stored under, the preferred one first. */
    List<TableIdentifier> identifiers(TableName table) {
        Namespace namespace = namespace(table.schema());
        TableIdentifier plain = TableIdentifier.of(namespace, spelled(table.name()));
        return lake.folder().isEmpty() && table.name().startsWith(LEDGER)
                ? List.of(plain, TableIdentifier.of(namespace, LEAD + table.name()))
                : List.of(plain);
    }

    TableName nameOf(TableIdentifier stored) {
        boolean isLed = lake.folder().isEmpty() && stored.name().startsWith(LEAD + LEDGER);
        return TableName.of(
                stored.namespace().level(0), stored.name().substring(isLed ? LEAD.length() : 0));
    }

    /** Not every file system tells letter case apart. */
    private String spelled(String name) {
        return lake.folder().isPresent() ? name.toLowerCase(Locale.ROOT) : name;
    }
}
