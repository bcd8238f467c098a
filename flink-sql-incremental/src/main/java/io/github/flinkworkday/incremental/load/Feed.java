package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.warehouse.Identifiers;
import io.github.flinkworkday.incremental.warehouse.TableName;

import javax.annotation.Nullable;

import java.util.List;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Where the rows of one dataflow set come from. */
final class Feed {
    final Dataflow dataflow;

    /** Catalog (null for the warehouse's own), then schema and name. */
    final @Nullable String catalog;

    final TableName source;
    final String cursor;

    Feed(Dataflow dataflow, String from, String cursor, TableName target) {
        List<String> parts = Identifiers.split(from, '.');
        if (parts.size() > 3) {
            throw invalid(
                    "'%s' is not the name of a table or view. To load %s from a query, create a view for it.",
                    from, target);
        }
        this.dataflow = dataflow;
        this.catalog = parts.size() == 3 ? parts.get(0) : null;
        this.source =
                TableName.of(
                        parts.size() > 1 ? parts.get(parts.size() - 2) : target.schema(),
                        parts.get(parts.size() - 1));
        this.cursor = cursor;
    }

    boolean isIn(String ownCatalog) {
        return catalog == null || catalog.equals(ownCatalog);
    }

    /** The source's name in Flink SQL. */
    String sql(String ownCatalog) {
        return FlinkSql.name(catalog == null ? ownCatalog : catalog, source);
    }
}
