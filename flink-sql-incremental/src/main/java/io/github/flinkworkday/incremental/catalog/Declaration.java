package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.load.LoadTables;

import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A table or view as a statement declares it. */
final class Declaration {
    final TableName name;
    final ResolvedCatalogBaseTable<?> table;

    Declaration(TableName name, ResolvedCatalogBaseTable<?> table) {
        if (!(table instanceof CatalogView) && !(table instanceof CatalogTable)) {
            throw invalid(
                    "This catalog has tables and views, but no materialized tables. Define a load instead.");
        }
        this.name = name;
        this.table = table;
    }

    boolean isView() {
        return table instanceof CatalogView;
    }

    /** Whether the warehouse keeps only the definition. */
    boolean isKept() {
        return isView() || table.getOptions().containsKey(FactoryUtil.CONNECTOR.key());
    }

    boolean hasLoad() {
        return !loadOptions().isEmpty();
    }

    RowType columns() {
        return (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
    }

    List<String> key() {
        return table.getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElse(List.of());
    }

    /** Checks the table's load, which it must have. */
    LoadTables.Plan plan(LoadTables loads) {
        if (isView()) {
            throw invalid(
                    "%s is a view, and a view cannot be a load's target. Load a table from it.",
                    name);
        }
        return loads.plan(name, loadOptions(), columns(), key(), isKept());
    }

    /** Refuses what a table in the warehouse cannot have. */
    void checkStorable() {
        for (String key : table.getOptions().keySet()) {
            if (!LoadDefinition.isLoadOption(key)) {
                throw invalid(
                        "%s has the option '%s' but no 'connector'. A table in the warehouse takes only options that begin with load., dataflow. or pit.",
                        name, key);
            }
        }
        ResolvedSchema schema = table.getResolvedSchema();
        CatalogTable layout = (CatalogTable) table;
        if (schema.getColumnCount() != columns().getFieldCount()
                || !schema.getWatermarkSpecs().isEmpty()
                || layout.isPartitioned()
                || layout.getDistribution().isPresent()) {
            throw invalid(
                    "%s is to be a table in the warehouse, so it cannot have computed or metadata columns, a watermark, partitions or buckets. Compute columns in a view.",
                    name);
        } else if (!hasLoad() && columns().getFieldCount() == 0) {
            throw invalid("%s needs columns, or a load whose source gives them.", name);
        }
    }

    private Map<String, String> loadOptions() {
        Map<String, String> options = new HashMap<>(table.getOptions());
        options.keySet().removeIf(key -> !LoadDefinition.isLoadOption(key));
        return options;
    }
}
