package io.github.flinkworkday.incremental.log;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** The table {@code <table>_inc}: an ordinary one, which loads append to and people may edit. */
@Internal
public final class IncrementLog {
    public static final String ID = "id";
    public static final String DATAFLOW = "dataflow";
    public static final String DATAFLOW_SET = "dataflow_set";
    public static final String VALUE = "increment_value";

    private final Session session;
    private final LogTable table;

    private IncrementLog(LogTable table) {
        this.session = table.session;
        this.table = table;
    }

    /** The log of a table, unless it has none or the table itself is gone. */
    public static Optional<IncrementLog> find(Session session, TableName table) {
        return find(session, table, session.tables().record(table));
    }

    /** As {@link #find(Session, TableName)}, for a caller that has the table's record. */
    public static Optional<IncrementLog> find(
            Session session, TableName table, TableRecord record) {
        return record.has(TableRecord.Flag.LOGGED)
                ? session.tables()
                        .findLog(table)
                        .map(log -> new IncrementLog(new LogTable(session, table, log)))
                : Optional.empty();
    }

    /** The log that a table such as {@code orders_inc} is, if it is one. */
    public static Optional<IncrementLog> behind(Session session, TableName logTable) {
        return session.names()
                .withoutSuffix(logTable, TableName.LOG_SUFFIX)
                .flatMap(table -> find(session, table));
    }

    /** None, for a table without a log. */
    public static Marks marksOf(Session session, TableName table) {
        return find(session, table).map(IncrementLog::marks).orElse(Marks.NONE);
    }

    public static IncrementLog require(Session session, TableName table) {
        return find(session, table).orElseThrow(() -> missing(table, tables(session)));
    }

    private static IncrementalLoadException missing(TableName table, List<TableName> logged) {
        return logged.isEmpty()
                ? invalid("%s has no increment log. No table of this warehouse has one yet.", table)
                : invalid(
                        "%s has no increment log. These tables have one: %s.",
                        table, logged.stream().map(TableName::toString).collect(joining(", ")));
    }

    /** The tables that have logs, in all schemas. */
    public static List<TableName> tables(Session session) {
        List<TableName> tables = new ArrayList<>();
        for (String schema : session.tables().schemas()) {
            Map<TableName, TableRecord> records = session.tables().records(schema);
            records.values().removeIf(record -> !record.has(TableRecord.Flag.LOGGED));
            records.keySet().stream()
                    .filter(name -> session.tables().exists(name.log()))
                    .forEach(tables::add);
        }
        return tables;
    }

    /**
     * Creates an empty log. The caller sets {@link TableRecord.Flag#LOGGED} in the same
     * transaction.
     */
    public static IncrementLog create(Session session, TableName table, LogicalType cursorType) {
        return new IncrementLog(LogTable.create(session, table, cursorType));
    }

    /** The log's columns, in order. */
    public List<Column> columns() {
        return table.stored.columns();
    }

    /** The type of the marks: the warehouse's type for the cursor's. */
    public LogicalType valueType() {
        return table.stored.requireColumn(VALUE).type();
    }

    /** The newest rows, oldest first. */
    public List<LogEntry> entries(int limit) {
        return entries(null, limit);
    }

    /**
     * Of those, only the rows that hold for a present or former dataflow, given as {@code name} or
     * {@code name.set}.
     */
    public List<LogEntry> entries(@Nullable String dataflow, int limit) {
        StringJoiner where = new StringJoiner(" AND ").add("TRUE");
        if (dataflow != null) {
            List<Dataflow> known = new ArrayList<>(marks().dataflows());
            known.addAll(declaredDataflows());
            String holds = "(l.%1$s IS NULL OR l.%1$s = %2$s)";
            Map<String, String> names = Dataflows.named(dataflow, known, table.owner);
            names.forEach(
                    (column, name) -> where.add(String.format(holds, column, Sql.literal(name))));
        }
        List<LogEntry> entries =
                table.select(String.format("WHERE %s ORDER BY l.id DESC LIMIT %s", where, limit));
        Collections.reverse(entries);
        return entries;
    }

    public Marks marks() {
        return new Marks(
                table.select(
                        String.format(
                                "WHERE id IN (SELECT max(id) FROM %s GROUP BY dataflow, dataflow_set) ORDER BY l.id DESC",
                                table.sql())));
    }

    public Overrides overrides() {
        return new Overrides(this, table);
    }

    /** Keeps others from writing the log until the running transaction ends. */
    public void lock() {
        session.dialect().lockForWriting(session, table.stored.name());
    }

    /** Appends the row with which a dataflow begins. */
    public void start(Dataflow flow) {
        table.insert(LogTable.row(flow.name(), flow.set(), null, "start"));
    }

    /** Appends a load's row. The counts are the commit's, and stand in one of its rows only. */
    public void append(
            Advance progress,
            String origin,
            Instant time,
            @Nullable RowCounts counts,
            Duration duration) {
        Map<String, Object> row =
                LogTable.row(
                        progress.dataflow().name(),
                        progress.dataflow().set(),
                        progress.mark(),
                        origin);
        row.put(LogTable.LOADED_AT, time);
        row.put(LogTable.RANGE_FROM, progress.from());
        row.put(LogTable.RANGE_TO, progress.to());
        if (counts != null) {
            List<Long> numbers =
                    List.of(
                            counts.read(),
                            counts.inserted(),
                            counts.updated(),
                            counts.unchanged(),
                            counts.deleted(),
                            duration.toMillis());
            IntStream.range(0, numbers.size())
                    .filter(i -> counts.isItemized() || i == 0 || i == numbers.size() - 1)
                    .forEach(i -> row.put(LogTable.COUNTS.get(i), numbers.get(i)));
        }
        table.insert(row);
    }

    /** Refuses a cursor whose values cannot be compared with the marks. */
    public void checkCursorType(LogicalType cursorType) {
        if (Widening.common(valueType(), cursorType).isEmpty() && hasMarks()) {
            throw new IncrementalLoadException(
                            IncrementalLoadException.Kind.SCHEMA_CHANGED,
                            String.format(
                                    "The cursor of %s now has type %s, and its log has marks of type %s.",
                                    table.owner, cursorType.copy(true), valueType()))
                    .withRemedy(Remedy.RESET_LOG);
        }
    }

    /**
     * This log, able to hold marks of the given type. If that would lose a mark and {@code
     * startingOver} is false, it refuses.
     */
    public IncrementLog holding(LogicalType cursorType, boolean startingOver) {
        Column value = table.stored.requireColumn(VALUE);
        Optional<LogicalType> common =
                Widening.common(value.type(), cursorType)
                        .filter(type -> !startingOver || type.is(cursorType.getTypeRoot()));
        LogicalType type = common.orElse(cursorType);
        if (session.dialect().nativeType(VALUE, type).equals(value.nativeType())) {
            return this;
        }
        if (!startingOver) {
            checkCursorType(cursorType);
        }
        return new IncrementLog(table.retyped(type, common.isPresent()));
    }

    List<Dataflow> declaredDataflows() {
        return Dataflows.declaredIn(session.tables().record(table.owner));
    }

    private boolean hasMarks() {
        Marks marks = marks();
        return marks.dataflows().isEmpty()
                ? marks.of(Dataflow.DEFAULT) != null
                : marks.dataflows().stream().anyMatch(flow -> marks.of(flow) != null);
    }
}
