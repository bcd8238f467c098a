package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.incremental.warehouse.Values;

import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/** A stage or fact load: the waiting rows of every feed become rows of the table. */
final class RowLoad {
    private static final String FEED = "_incremental_feed";
    private static final String DELETES = "_incremental_deletes";

    /** A DOUBLE holds every whole number of this many digits. */
    private static final int DIGITS_OF_DOUBLE = 15;

    private RowLoad() {}

    /** The columns of a table that declares none: the first source's, less a load's own. */
    static RowType inferColumns(LoadDefinition load, SourceTypes types) {
        Set<String> own =
                Set.of(Tables.LOADED_AT, Tables.START_AT, Tables.END_AT, IncrementLog.VALUE);
        return new RowType(
                types.columnsOf(load.feeds.get(0)).getFields().stream()
                        .filter(field -> !own.contains(field.getName()))
                        .map(
                                field ->
                                        new RowType.RowField(
                                                field.getName(),
                                                SourceTypes.plain(field.getType())))
                        .collect(Collectors.toList()));
    }

    /** The columns of the scratch table for a table with these. Refuses what does not fit. */
    static RowType scratchType(LoadDefinition load, SourceTypes types, RowType columns) {
        List<RowType.RowField> fields = new ArrayList<>();
        for (RowType.RowField column : columns.getFields()) {
            fields.add(new RowType.RowField(column.getName(), carrier(load, types, column)));
        }
        for (String name : load.sequenceBy) {
            if (columns.getFieldIndex(name) < 0) {
                throw invalid(
                        "'load.sequence-by' names '%s', and %s has only the columns: %s.",
                        name, load.table, String.join(", ", columns.getFieldNames()));
            }
        }
        fields.add(new RowType.RowField(Increment.CURSOR, types.cursorType()));
        fields.add(new RowType.RowField(FEED, new IntType()));
        if (load.deleteWhen != null) {
            for (Feed feed : load.feeds) {
                if (!types.typeOf(feed, LoadOptions.DELETE_WHEN, load.deleteWhen)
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

    /**
     * The type that carries a column's values to the warehouse unharmed. Numbers with too many
     * digits travel as they are, since Flink would turn one that overflows into NULL, where the
     * warehouse refuses it.
     */
    private static LogicalType carrier(
            LoadDefinition load, SourceTypes types, RowType.RowField column) {
        LogicalType wanted = Widening.nullable(column.getType());
        List<LogicalType> given = new ArrayList<>();
        for (Feed feed : load.feeds) {
            LogicalType type =
                    isCursorColumn(load, column.getName())
                            ? types.cursorType()
                            : SourceTypes.plain(types.column(feed, column.getName()).getType());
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
                        isCursorColumn(load, column.getName())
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

    private static boolean isCursorColumn(LoadDefinition load, String column) {
        return load.kind == LoadDefinition.Kind.STAGE && column.equals(IncrementLog.VALUE);
    }

    static CommitResult intoWarehouse(Run run) {
        RowType columns = run.session.tables().require(run.load.table).dataType();
        RepeatGuard guard = new RepeatGuard(run);
        guard.check();
        run.target.rehearse(scratchType(run.load, run.types, columns), merge(run), run.bookmark());
        try (ScratchTable scratch = read(run, columns)) {
            return run.target.commit(scratch, merge(run), run.bookmark(guard.properties()));
        }
    }

    /** The rows pass through a scratch table too, so that the source is still read only once. */
    static CommitResult intoConnector(Run run) {
        String table = FlinkSql.name(run.sources.catalogName, run.load.table);
        RowType all = run.jobs.writtenColumns(table);
        RowType columns = withoutLoadTime(all);
        try (ScratchTable scratch = read(run, columns)) {
            String now =
                    FlinkSql.constant(
                            run.session
                                    .tables()
                                    .record(run.load.table)
                                    .nextCommitTime(Instant.now()));
            String values =
                    all.getFieldNames().stream()
                            .map(name -> name.equals(Tables.LOADED_AT) ? now : FlinkSql.name(name))
                            .collect(joining(", "));
            return run.target.commitElsewhere(
                    scratch,
                    merge(run),
                    run.bookmark(),
                    () -> {
                        refuseOverflow(run, scratch, columns);
                        run.jobs.run(
                                "INSERT "
                                        + (run.fullRefresh ? "OVERWRITE " : "INTO ")
                                        + table
                                        + " SELECT "
                                        + values
                                        + " FROM "
                                        + run.jobs.nameOf(scratch),
                                run.load.table);
                    });
        }
    }

    static RowType withoutLoadTime(RowType columns) {
        return new RowType(
                columns.getFields().stream()
                        .filter(field -> !field.getName().equals(Tables.LOADED_AT))
                        .collect(Collectors.toList()));
    }

    private static void refuseOverflow(Run run, ScratchTable scratch, RowType columns) {
        for (RowType.RowField column : columns.getFields()) {
            if (Widening.holds(column.getType(), scratch.column(column.getName()).type())) {
                continue;
            }
            for (String extreme : List.of("min(", "max(")) {
                String query =
                        "SELECT "
                                + extreme
                                + quote(column.getName())
                                + ") FROM "
                                + run.session.sql(scratch.name());
                Optional<BigDecimal> value =
                        run.session
                                .query(query, row -> Optional.ofNullable(row.getBigDecimal(1)))
                                .get(0);
                if (value.isPresent() && !Values.fits(column.getType(), value.get())) {
                    throw invalid(
                            "A value for column '%s' of %s is too large for its type %s. Nothing was changed. Widen the column, or correct the source.",
                            column.getName(), run.load.table, column.getType());
                }
            }
        }
    }

    private static ScratchTable read(Run run, RowType columns) {
        RowType type = scratchType(run.load, run.types, columns);
        boolean stage = run.load.kind == LoadDefinition.Kind.STAGE;
        boolean waiting = stage || run.fixHighs();
        ScratchTable scratch = run.target.createScratch(type, run.load.key);
        try {
            if (waiting) {
                run.fill(
                        scratch,
                        run.increments.stream()
                                .map(
                                        increment ->
                                                select(
                                                        run,
                                                        increment,
                                                        type,
                                                        stage
                                                                ? increment.waiting()
                                                                : increment.upTo(
                                                                        run.high(increment))))
                                .collect(Collectors.toList()));
            }
            if (stage) {
                takeHighsFrom(scratch, run);
            }
            return scratch;
        } catch (RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    private static String select(Run run, Increment increment, RowType type, String condition) {
        List<String> values = new ArrayList<>();
        for (RowType.RowField field : type.getFields()) {
            String name = field.getName();
            String value;
            if (name.equals(FEED)) {
                value = "NULL";
            } else if (name.equals(DELETES)) {
                value = run.sources.expression(increment.feed, requireNonNull(run.load.deleteWhen));
            } else {
                value =
                        FlinkSql.name(
                                name.equals(Increment.CURSOR) || isCursorColumn(run.load, name)
                                        ? Increment.CURSOR
                                        : run.types.column(increment.feed, name).getName());
            }
            // The planner would cut a TIME(3) that is cast to one.
            values.add(
                    field.getType().is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                            ? value
                            : FlinkSql.cast(value, field.getType()));
        }
        values.set(type.getFieldIndex(FEED), run.numberOf(increment, type, run.load.key, values));
        return "SELECT "
                + String.join(", ", values)
                + " FROM "
                + run.sources.withCursor(increment.feed)
                + " WHERE "
                + condition;
    }

    private static void takeHighsFrom(ScratchTable scratch, Run run) {
        LogicalType type = run.types.cursorType();
        String cursor = quote(Increment.CURSOR);
        run.session.query(
                "SELECT "
                        + FEED
                        + ", "
                        + RowReader.asText(
                                "max(" + run.session.dialect().ordered(cursor, type) + ")")
                        + ", count(*) - count("
                        + cursor
                        + ") FROM "
                        + run.session.sql(scratch.name())
                        + " GROUP BY "
                        + FEED,
                row -> {
                    run.found(
                            run.load.feeds.get(row.getInt(1)).dataflow,
                            RowReader.value(row, 2, type),
                            row.getLong(3));
                    return true;
                });
    }

    private static Merge merge(Run run) {
        LoadDefinition load = run.load;
        List<String> sequence = new ArrayList<>(load.sequenceBy);
        sequence.add(Increment.CURSOR);
        Merge.Builder merge =
                run.merge().helperColumn(Increment.CURSOR).helperColumn(FEED).sequenceBy(sequence);
        if (!load.sequenceBy.isEmpty()) {
            merge.replacing(Merge.Replaces.NOT_NEWER);
        }
        if (load.deleteWhen != null) {
            merge.deleteWhen(DELETES);
        }
        if (load.kind == LoadDefinition.Kind.STAGE && load.write == WriteMode.HISTORY) {
            merge.ignoreChangesOf(IncrementLog.VALUE);
        }
        return merge.build();
    }
}
