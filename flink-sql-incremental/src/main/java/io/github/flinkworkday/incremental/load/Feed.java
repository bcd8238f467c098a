package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;

import java.util.List;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Where the rows of one dataflow set come from. */
final class Feed {
    final Dataflow dataflow;

    final TableName source;
    final String cursor;

    /** Whether the end of a version is a change too, as it is for a PIT table. */
    final boolean followsEnds;

    Feed(Dataflow dataflow, String from, String cursor, TableName target) {
        this(dataflow, from, cursor, target, false);
    }

    Feed(Dataflow dataflow, String from, String cursor, TableName target, boolean followsEnds) {
        this.followsEnds = followsEnds;
        List<String> parts = Identifiers.split(from, '.');
        if (parts.size() > 2) {
            throw invalid(
                    "'%s' is not a table or view of this catalog, as name or schema.name. To load %s from a query, create a view for it.",
                    from, target);
        }
        this.dataflow = dataflow;
        this.source =
                TableName.of(
                        parts.size() > 1 ? parts.get(0) : target.schema(),
                        parts.get(parts.size() - 1));
        this.cursor = cursor;
    }

    /** The source's name in Flink SQL. */
    String sql(String catalog) {
        return FlinkSql.name(catalog, source);
    }
}
