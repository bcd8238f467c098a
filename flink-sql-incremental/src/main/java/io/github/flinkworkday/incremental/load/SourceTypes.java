package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.warehouse.Values;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.Objects.requireNonNull;

/** A load's sources as the planner sees them: their columns, and the types of expressions. */
final class SourceTypes {
    private final LoadDefinition load;
    private final Sources sources;
    private final Jobs jobs;
    private final Map<Feed, RowType> columns = new HashMap<>();
    private final LogicalType cursorType;

    SourceTypes(LoadDefinition load, Sources sources, Jobs jobs) {
        this.load = load;
        this.sources = sources;
        this.jobs = jobs;
        jobs.workFor(load.table);
        List<LogicalType> cursors = new ArrayList<>();
        for (Feed feed : load.feeds) {
            if (sources.find(feed.source).isEmpty()) {
                throw invalid(
                        "%s is to be loaded from %s, which this catalog does not have. Create it here first: loads cannot see temporary tables.",
                        load.table, feed.source);
            }
            RowType type =
                    jobs.typeOf(
                            "SELECT * FROM " + sources.withCursor(feed),
                            "Cannot read "
                                    + feed.source
                                    + " with the cursor '"
                                    + feed.cursor
                                    + "' for "
                                    + load.table);
            int last = type.getFieldCount() - 1;
            if (!Values.isOrdered(type.getTypeAt(last))) {
                throw invalid(
                        "The cursor '%s' of %s has type %s. A cursor must be an integer, a decimal, a date, a timestamp or a string.",
                        feed.cursor, load.table, type.getTypeAt(last).copy(true));
            }
            columns.put(feed, new RowType(type.getFields().subList(0, last)));
            cursors.add(type.getTypeAt(last));
        }
        this.cursorType = common(load.table, "cursors", cursors);
        Increment.checkLookback(load, cursorType);
    }

    /** Holds the cursor values of every feed. */
    LogicalType cursorType() {
        return cursorType;
    }

    RowType columnsOf(Feed feed) {
        return requireNonNull(columns.get(feed));
    }

    /** The source's column that fills this column of the table. */
    RowType.RowField column(Feed feed, String name) {
        RowType type = columnsOf(feed);
        String found =
                FlinkSql.findColumn(name, type.getFieldNames())
                        .orElseThrow(
                                () ->
                                        invalid(
                                                "%s needs a column '%s' from %s, which has only: %s.",
                                                load.table,
                                                name,
                                                feed.source,
                                                String.join(", ", type.getFieldNames())));
        return type.getFields().get(type.getFieldIndex(found));
    }

    LogicalType typeOf(Feed feed, ConfigOption<?> option, String text) {
        return jobs.typeOf(
                        "SELECT "
                                + sources.expression(feed, text)
                                + " FROM "
                                + feed.sql(sources.catalogName),
                        "'" + option.key() + "' of " + load.table + " does not fit " + feed.source)
                .getTypeAt(0);
    }

    static LogicalType common(TableName table, String what, List<LogicalType> types) {
        LogicalType common = plain(types.get(0));
        for (LogicalType type : types) {
            LogicalType soFar = common;
            common =
                    Widening.common(soFar, plain(type))
                            .orElseThrow(
                                    () ->
                                            invalid(
                                                    "The %s of %s have the types %s and %s, and must have one in common. Cast one of them.",
                                                    what, table, soFar, plain(type)));
        }
        return common;
    }

    /** Without what only Flink cares for, such as being a time attribute. */
    static LogicalType plain(LogicalType type) {
        return LogicalTypeParser.parse(
                Widening.nullable(type).asSerializableString(), SourceTypes.class.getClassLoader());
    }
}
