package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.types.logical.LogicalType;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.util.stream.Collectors.joining;

/** The view {@code <table>_increment_source}: per dataflow set, what the next load would take. */
@Internal
public final class IncrementSource {

    private static final String OF_ONE_SET =
            "SELECT %s AS dataflow, %s AS dataflow_set, %s AS `low`, %s AS `high`, COUNT(*) AS rows_waiting,"
                    + " COUNT(*) - COUNT(%s) AS rows_without_cursor FROM %s WHERE %s";

    private IncrementSource() {}

    /** The view for the marks as they are now, if the table has a load. */
    public static Optional<CatalogView> of(
            Session session, TableName table, String catalogName, Catalog catalog) {
        TableRecord record = session.tables().record(table);
        Optional<LoadDefinition> load = LoadDefinition.of(table, record);
        Optional<IncrementLog> log = IncrementLog.find(session, table, record);
        if (load.isEmpty() || log.isEmpty()) {
            return Optional.empty();
        }

        LogicalType type = log.get().valueType();
        Marks marks = log.get().marks();
        Sources sources =
                new Sources(
                        session,
                        catalogName,
                        catalog,
                        Thread.currentThread().getContextClassLoader());
        String query =
                query(
                        Increment.of(sources.withLookbackOfSource(load.get(), marks), marks),
                        type,
                        sources);
        Schema schema =
                Schema.newBuilder()
                        .column(IncrementLog.DATAFLOW, DataTypes.STRING())
                        .column(IncrementLog.DATAFLOW_SET, DataTypes.STRING())
                        .column("low", DataTypes.of(type))
                        .column("high", DataTypes.of(type))
                        .column("rows_waiting", DataTypes.BIGINT())
                        .column("rows_without_cursor", DataTypes.BIGINT())
                        .build();
        String comment = "What the next load of " + table + " would take.";
        return Optional.of(CatalogView.of(schema, comment, query, query, Map.of()));
    }

    /** The marks stand in it as literals, so that the sources read only what lies after them. */
    public static String query(List<Increment> increments, LogicalType type, Sources sources) {
        String cursor = FlinkSql.name(Increment.CURSOR);
        return increments.stream()
                .map(
                        increment ->
                                String.format(
                                        OF_ONE_SET,
                                        FlinkSql.constant(increment.feed.dataflow.name()),
                                        FlinkSql.constant(increment.feed.dataflow.set()),
                                        FlinkSql.cast(
                                                increment.low == null
                                                        ? "NULL"
                                                        : FlinkSql.aggregated(increment.low),
                                                type),
                                        FlinkSql.cast("MAX(" + cursor + ")", type),
                                        cursor,
                                        sources.withCursor(increment.feed),
                                        increment.waiting()))
                .collect(joining(" UNION ALL "));
    }
}
