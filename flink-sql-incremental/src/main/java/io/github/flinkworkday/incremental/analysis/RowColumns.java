package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.LoadOptions;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** The columns of a stage or fact, and those of the scratch table that carries its rows. */
@Internal
public final class RowColumns {
    /** Whether {@code load.delete-when} holds for a row. */
    public static final String DELETES = "_incremental_deletes";

    /** The columns that a load fills itself, and does not take over from its source. */
    static final Set<String> OF_LOADS =
            Set.of(
                    Bookkeeping.LOADED_AT,
                    Bookkeeping.START_AT,
                    Bookkeeping.END_AT,
                    IncrementLog.VALUE);

    /** A DOUBLE holds every whole number of this many digits. */
    private static final int DIGITS_OF_DOUBLE = 15;

    private RowColumns() {}

    /** The columns of a table that declares none: the first source's, less a load's own. */
    public static RowType infer(LoadDefinition load, SourceTypes types) {
        return new RowType(
                types.columnsOf(load.feeds.get(0).source).getFields().stream()
                        .filter(field -> !OF_LOADS.contains(field.getName()))
                        .map(
                                field ->
                                        new RowType.RowField(
                                                field.getName(),
                                                SourceTypes.plain(field.getType())))
                        .collect(Collectors.toList()));
    }

    /**
     * Those of an existing table that rows fill, whether it is in the warehouse or has a connector.
     */
    public static RowType ofTable(TableName table, Session session, Sources sources, Jobs jobs) {
        return session.tables()
                .find(table)
                .map(StoredTable::dataType)
                .orElseGet(
                        () ->
                                without(
                                        Bookkeeping.LOADED_AT,
                                        jobs.writtenColumns(sources.sql(table))));
    }

    public static RowType without(String name, RowType columns) {
        return new RowType(
                columns.getFields().stream()
                        .filter(field -> !field.getName().equals(name))
                        .collect(Collectors.toList()));
    }

    /** The columns of the scratch table for a table with these. Refuses what does not fit. */
    public static RowType scratchType(LoadDefinition load, SourceTypes types, RowType columns) {
        // A stage that has lost its cursor keeps the column, which is no longer filled.
        RowType filled =
                load.kind == LoadDefinition.Kind.STAGE && !load.storesCursor()
                        ? without(IncrementLog.VALUE, columns)
                        : columns;
        List<RowType.RowField> fields = new ArrayList<>();
        for (RowType.RowField column : filled.getFields()) {
            fields.add(new RowType.RowField(column.getName(), carrier(load, types, column)));
        }
        for (String name : load.sequenceBy) {
            if (filled.getFieldIndex(name) < 0) {
                throw invalid(
                        "'load.sequence-by' names '%s', and %s has only the columns: %s.",
                        name, load.table, String.join(", ", filled.getFieldNames()));
            }
        }
        fields.add(new RowType.RowField(Increment.CURSOR, types.cursorType()));
        fields.add(new RowType.RowField(Feed.POSITION, new IntType()));
        if (load.deleteWhen != null) {
            for (Feed feed : load.feeds) {
                if (!types.typeOf(feed.source, LoadOptions.DELETE_WHEN, load.deleteWhen)
                        .is(LogicalTypeRoot.BOOLEAN)) {
                    throw invalid(
                            "'load.delete-when' of %s is '%s', which is not a condition.",
                            load.table, load.deleteWhen);
                }
            }
            fields.add(new RowType.RowField(DELETES, new BooleanType()));
        }
        return new RowType(fields);
    }

    /** The column of a table that has a feed's cursor values, if one does. */
    public static Optional<String> cursorIn(RowType columns, LoadDefinition load, Feed feed) {
        return load.storesCursor()
                ? Optional.of(IncrementLog.VALUE)
                : FlinkSql.findColumn(Identifiers.unquote(feed.cursor), columns.getFieldNames());
    }

    public static boolean holdsCursor(LoadDefinition load, String column) {
        return column.equals(Increment.CURSOR)
                || (load.storesCursor() && column.equals(IncrementLog.VALUE));
    }

    /**
     * The type that carries a column's values to the warehouse unharmed. Numbers with too many
     * digits travel as they are, since Flink would turn one that overflows into NULL, where the
     * warehouse refuses it.
     */
    private static LogicalType carrier(
            LoadDefinition load, SourceTypes types, RowType.RowField column) {
        LogicalType wanted = Widening.nullable(column.getType());
        boolean isCursor = holdsCursor(load, column.getName());
        List<LogicalType> given = new ArrayList<>();
        for (Feed feed : load.feeds) {
            LogicalType type =
                    isCursor
                            ? types.cursorType()
                            : SourceTypes.plain(
                                    types.column(feed.source, column.getName()).getType());
            boolean mayOverflow =
                    wanted.is(LogicalTypeFamily.EXACT_NUMERIC)
                            && type.is(LogicalTypeFamily.EXACT_NUMERIC)
                            && LogicalTypeChecks.getScale(type)
                                    <= LogicalTypeChecks.getScale(wanted);
            if (!Widening.holds(wanted, type)
                    && !mayOverflow
                    && !(wanted.is(LogicalTypeRoot.DOUBLE) && isExactAsDouble(type))) {
                throw invalid(
                        "Column '%s' of %s has type %s, which cannot hold every value of type %s from %s. %s",
                        column.getName(),
                        load.table,
                        wanted,
                        type,
                        feed.source,
                        isCursor
                                ? "Set the cursor again with ALTER TABLE, which gives the column that type and empties it unless that is a wider one."
                                : "Widen the column, or cast the value in a view.");
            }
            given.add(mayOverflow ? type : wanted);
        }
        return SourceTypes.common(load.table, "sources' columns '" + column.getName() + "'", given);
    }

    private static boolean isExactAsDouble(LogicalType type) {
        return type.is(LogicalTypeFamily.EXACT_NUMERIC)
                && LogicalTypeChecks.getScale(type) == 0
                && LogicalTypeChecks.getPrecision(type) <= DIGITS_OF_DOUBLE;
    }
}
