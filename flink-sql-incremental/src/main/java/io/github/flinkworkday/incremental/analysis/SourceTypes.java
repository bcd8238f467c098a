package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A load's sources as the planner sees them: their columns, and the types of expressions. */
@Internal
public final class SourceTypes {
    private final LoadDefinition load;
    private final Sources sources;
    private final Jobs jobs;
    private final Map<TableName, RowType> columns = new HashMap<>();
    private final LogicalType cursorType;

    public SourceTypes(LoadDefinition load, Sources sources, Jobs jobs) {
        this.load = load;
        this.sources = sources;
        this.jobs = jobs;
        jobs.workFor(load.table);
        for (TableName input : load.inputs()) {
            if (sources.find(input).isEmpty()) {
                throw invalid(
                        "%s is to be loaded from %s, which this catalog does not have. %s",
                        load.table,
                        input,
                        input.name().endsWith(ChangeTracking.SUFFIX)
                                ? "Only a table whose changes are tracked has such a view."
                                : "Create it here first: loads cannot see temporary tables.");
            }
        }
        List<LogicalType> cursors = new ArrayList<>();
        for (Feed feed : load.feeds) {
            RowType type =
                    jobs.typeOf(
                            "SELECT * FROM " + sources.withCursor(feed),
                            feed.hasCursor()
                                    ? String.format(
                                            "Cannot read %s with the cursor '%s' for %s",
                                            feed.changes, feed.cursor, load.table)
                                    : cannotRead(feed.changes));
            int last = type.getFieldCount() - 1;
            if (!Values.isOrdered(type.getTypeAt(last))) {
                throw invalid(
                        "The cursor '%s' of %s has type %s. A cursor must be an integer, a decimal, a date, a timestamp or a string.",
                        feed.cursor, load.table, type.getTypeAt(last).copy(true));
            }
            columns.put(feed.changes, new RowType(type.getFields().subList(0, last)));
            cursors.add(type.getTypeAt(last));
        }
        this.cursorType = common(load.table, "cursors", cursors);
        Increment.checkLookback(load, cursorType);
    }

    /** Holds the cursor values of every feed. */
    public LogicalType cursorType() {
        return cursorType;
    }

    public RowType columnsOf(TableName relation) {
        return columns.computeIfAbsent(
                relation,
                name -> jobs.typeOf("SELECT * FROM " + sources.sql(name), cannotRead(name)));
    }

    private String cannotRead(TableName relation) {
        return String.format("Cannot read %s for %s", relation, load.table);
    }

    /** The source's column that fills this column of the table. */
    public RowType.RowField column(TableName relation, String name) {
        RowType type = columnsOf(relation);
        String found =
                FlinkSql.findColumn(name, type.getFieldNames())
                        .orElseThrow(
                                () ->
                                        invalid(
                                                "%s needs a column '%s' from %s, which has only: %s.",
                                                load.table,
                                                name,
                                                relation,
                                                String.join(", ", type.getFieldNames())));
        return type.getFields().get(type.getFieldIndex(found));
    }

    /** That column's name in Flink SQL. */
    public String nameOf(TableName relation, String name) {
        return FlinkSql.name(column(relation, name).getName());
    }

    LogicalType typeOf(TableName relation, ConfigOption<?> option, String text) {
        return jobs.typeOf(
                        String.format(
                                "SELECT %s FROM %s",
                                sources.expression(relation, text), sources.sql(relation)),
                        String.format(
                                "'%s' of %s does not fit %s", option.key(), load.table, relation))
                .getTypeAt(0);
    }

    public static LogicalType common(TableName table, String what, List<LogicalType> types) {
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
