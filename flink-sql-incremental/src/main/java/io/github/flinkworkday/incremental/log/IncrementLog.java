package io.github.flinkworkday.incremental.log;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.warehouse.Column;
import io.github.flinkworkday.incremental.warehouse.Dialect;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Sql;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Flag;
import io.github.flinkworkday.incremental.warehouse.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static io.github.flinkworkday.incremental.warehouse.Sql.quote;
import static io.github.flinkworkday.incremental.warehouse.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/** The table {@code <table>_inc}: an ordinary one, which loads append to and people may edit. */
@Internal
public final class IncrementLog {
    public static final String ID = "id";
    public static final String DATAFLOW = "dataflow";
    public static final String DATAFLOW_SET = "dataflow_set";
    public static final String VALUE = "increment_value";

    private static final String LOADED_AT = "loaded_at";
    private static final String ORIGIN = "origin";
    private static final String RANGE_FROM = "range_from";
    private static final String RANGE_TO = "range_to";
    private static final List<String> OF_CURSOR_TYPE = List.of(VALUE, RANGE_FROM, RANGE_TO);
    private static final List<String> COUNTS =
            List.of(
                    "rows_read",
                    "rows_inserted",
                    "rows_updated",
                    "rows_unchanged",
                    "rows_deleted",
                    "duration_ms");

    /** Rows of these origins were written for a dataflow that the table then had. */
    private static final Set<String> CHECKED_ORIGINS = Set.of("start", "rewind", "reset");

    private final Session session;
    private final TableName table;
    private final StoredTable log;

    private IncrementLog(Session session, TableName table, StoredTable log) {
        this.session = session;
        this.table = table;
        this.log = log;
    }

    /** The log of a table, unless it has none or the table itself is gone. */
    public static Optional<IncrementLog> find(Session session, TableName table) {
        return find(session, table, session.tables().record(table));
    }

    /** As {@link #find(Session, TableName)}, for a caller that has the table's record. */
    public static Optional<IncrementLog> find(
            Session session, TableName table, TableRecord record) {
        return record.has(Flag.LOGGED)
                ? session.tables().findLog(table).map(log -> new IncrementLog(session, table, log))
                : Optional.empty();
    }

    /** The log that a table such as {@code orders_inc} is, if it is one. */
    public static Optional<IncrementLog> behind(Session session, TableName logTable) {
        return session.names()
                .withoutSuffix(logTable, TableName.LOG_SUFFIX)
                .flatMap(table -> find(session, table));
    }

    public static IncrementLog require(Session session, TableName table) {
        return find(session, table)
                .orElseThrow(
                        () -> {
                            List<TableName> logged = tables(session);
                            return invalid(
                                    "%s has no increment log. %s",
                                    table,
                                    logged.isEmpty()
                                            ? "No table of this warehouse has one yet."
                                            : "These tables have one: "
                                                    + logged.stream()
                                                            .map(TableName::toString)
                                                            .collect(joining(", "))
                                                    + ".");
                        });
    }

    /** The tables that have logs, in all schemas. */
    public static List<TableName> tables(Session session) {
        List<TableName> tables = new ArrayList<>();
        for (String schema : session.tables().schemas()) {
            session.tables()
                    .records(schema)
                    .forEach(
                            (name, record) -> {
                                if (record.has(Flag.LOGGED)
                                        && session.tables().exists(name.log())) {
                                    tables.add(name);
                                }
                            });
        }
        return tables;
    }

    /** Creates an empty log. The caller sets {@link Flag#LOGGED} in the same transaction. */
    public static IncrementLog create(Session session, TableName table, LogicalType cursorType) {
        TableName name = table.log();
        Dialect dialect = session.dialect();
        session.names().checkLog(table);
        String cursor = " " + dialect.nativeType(VALUE, cursorType);
        session.execute(
                "CREATE TABLE "
                        + session.sql(name)
                        + " ("
                        + dialect.serialColumn(session, name, ID)
                        + ", "
                        + LOADED_AT
                        + " timestamp with time zone DEFAULT now(), "
                        + DATAFLOW
                        + " text, "
                        + DATAFLOW_SET
                        + " text, "
                        + VALUE
                        + cursor
                        + ", "
                        + ORIGIN
                        + " text DEFAULT 'override', "
                        + RANGE_FROM
                        + cursor
                        + ", "
                        + RANGE_TO
                        + cursor
                        + ", "
                        + COUNTS.stream().map(count -> count + " bigint").collect(joining(", "))
                        + ")");
        return new IncrementLog(session, table, session.tables().require(name));
    }

    /** The log's columns, in order. */
    public List<Column> columns() {
        return log.columns();
    }

    /** The type of the marks: the warehouse's type for the cursor's. */
    public LogicalType valueType() {
        return log.requireColumn(VALUE).type();
    }

    /** The newest rows, oldest first. */
    public List<LogEntry> entries(int limit) {
        return entries(null, limit);
    }

    /**
     * Of those, only the rows that hold for a dataflow, given as {@code name} or {@code name.set}.
     */
    public List<LogEntry> entries(@Nullable String dataflow, int limit) {
        String where = "";
        if (dataflow != null) {
            Map<String, Object> named = rowFor(dataflow, null, "", true);
            where =
                    Stream.of(DATAFLOW, DATAFLOW_SET)
                            .filter(column -> named.get(column) != null)
                            .map(
                                    column ->
                                            "(l."
                                                    + column
                                                    + " IS NULL OR l."
                                                    + column
                                                    + " = "
                                                    + Sql.literal(named.get(column))
                                                    + ")")
                            .collect(joining(" AND ", " WHERE ", ""));
        }
        List<LogEntry> entries = select(where + " ORDER BY l." + ID + " DESC LIMIT " + limit);
        Collections.reverse(entries);
        return entries;
    }

    public Marks marks() {
        return new Marks(
                select(
                        " WHERE "
                                + ID
                                + " IN (SELECT max("
                                + ID
                                + ") FROM "
                                + session.sql(log.name())
                                + " GROUP BY "
                                + DATAFLOW
                                + ", "
                                + DATAFLOW_SET
                                + ") ORDER BY l."
                                + ID
                                + " DESC"));
    }

    /** Keeps others from writing the log until the running transaction ends. */
    public void lock() {
        session.dialect().lockForWriting(session, log.name());
    }

    /**
     * Sets a mark, in either direction.
     *
     * @param dataflow {@code name} or {@code name.set}; null for all
     * @param value as a person typed it
     * @param zone of an instant that has no offset
     */
    public LogEntry rewind(@Nullable String dataflow, String value, ZoneId zone) {
        Object mark;
        try {
            mark = Values.parse(valueType(), value, zone);
        } catch (IncrementalLoadException e) {
            throw e.after("Cannot set the mark of %s.", table);
        }
        return override(dataflow, mark, "rewind");
    }

    /** Makes a dataflow, or with null all of them, start over. The earlier rows stay. */
    public LogEntry reset(@Nullable String dataflow) {
        return override(dataflow, null, "reset");
    }

    /** Appends the row with which a dataflow begins. */
    public void start(Dataflow flow) {
        insert(row(flow.name(), flow.set(), null, "start"));
    }

    /** Appends a load's row. The counts are the commit's, and stand in one of its rows only. */
    public void append(
            Advance progress,
            String origin,
            Instant time,
            @Nullable RowCounts counts,
            Duration duration) {
        Map<String, Object> row =
                row(progress.dataflow().name(), progress.dataflow().set(), progress.mark(), origin);
        row.put(LOADED_AT, time);
        row.put(RANGE_FROM, progress.from());
        row.put(RANGE_TO, progress.to());
        if (counts != null) {
            List<Long> numbers =
                    List.of(
                            counts.read(),
                            counts.inserted(),
                            counts.updated(),
                            counts.unchanged(),
                            counts.deleted(),
                            duration.toMillis());
            IntStream.range(0, COUNTS.size())
                    .filter(i -> counts.isItemized() || i == 0 || i == COUNTS.size() - 1)
                    .forEach(i -> row.put(COUNTS.get(i), numbers.get(i)));
        }
        insert(row);
    }

    /** Appends a person's row, by column. One without a value takes its default. */
    public void appendByHand(Map<String, Object> fields) {
        Map<String, Object> row = new LinkedHashMap<>(fields);
        row.values().removeIf(Objects::isNull);
        row.putIfAbsent(VALUE, null);
        insert(row);
    }

    /** Refuses a person's row, newer than the last load, that holds for none of these dataflows. */
    public void refuseOverridesForNobody(Collection<Dataflow> flows) {
        String sinceLastLoad =
                String.format(
                        " WHERE l.id > COALESCE((SELECT id FROM %s WHERE duration_ms IS NOT NULL ORDER BY id DESC LIMIT 1), 0) ORDER BY l.id",
                        session.sql(log.name()));
        for (LogEntry entry : select(sinceLastLoad)) {
            if (!CHECKED_ORIGINS.contains(String.valueOf(entry.get(ORIGIN)))
                    && flows.stream().noneMatch(entry::holdsFor)) {
                throw invalid(
                        "The row with the id %d in %s is for the dataflow %s and the set %s, and %s has only: %s. Nothing was changed. Correct or delete that row.",
                        entry.id(),
                        log.name(),
                        shown(entry.dataflow()),
                        shown(entry.dataflowSet()),
                        table,
                        flows.stream().map(Dataflow::toString).collect(joining(", ")));
            }
        }
    }

    private static String shown(@Nullable String name) {
        return name == null ? "NULL" : "'" + name + "'";
    }

    /** Refuses a cursor whose values cannot be compared with the marks. */
    public void checkCursorType(LogicalType cursorType) {
        if (Widening.common(valueType(), cursorType).isEmpty() && hasMarks()) {
            throw new IncrementalLoadException(
                            IncrementalLoadException.Kind.SCHEMA_CHANGED,
                            String.format(
                                    "The cursor of %s now has type %s, and its log has marks of type %s.",
                                    table, cursorType.copy(true), valueType()))
                    .withRemedy(Remedy.RESET_LOG);
        }
    }

    /**
     * This log, able to hold marks of the given type. If that would lose a mark and {@code
     * startingOver} is false, it refuses.
     */
    public IncrementLog holding(LogicalType cursorType, boolean startingOver) {
        Column value = log.requireColumn(VALUE);
        Optional<LogicalType> common = Widening.common(value.type(), cursorType);
        boolean keepValues =
                common.isPresent() && !(startingOver && !sameKind(common.get(), cursorType));
        LogicalType type = keepValues ? common.get() : cursorType;
        if (session.dialect().nativeType(VALUE, type).equals(value.nativeType())) {
            return this;
        }
        if (!startingOver) {
            checkCursorType(cursorType);
        }
        if (!session.dialect().altersTablesWithDefaults()) {
            return recreated(type, keepValues);
        }
        OF_CURSOR_TYPE.forEach(
                column ->
                        session.alter(log.name())
                                .changeType(log.requireColumn(column), type, keepValues));
        return new IncrementLog(session, table, session.tables().require(log.name()));
    }

    private IncrementLog recreated(LogicalType cursorType, boolean keepValues) {
        String copy = TableName.OWN_PREFIX + "old_log";
        session.execute(
                "CREATE TEMPORARY TABLE " + copy + " AS SELECT * FROM " + session.sql(log.name()));
        session.dialect().dropWithSerial(session, log.name());
        IncrementLog fresh = create(session, table, cursorType);
        String kept =
                quoteAll(
                        fresh.columns().stream()
                                .map(Column::name)
                                .filter(name -> keepValues || !OF_CURSOR_TYPE.contains(name))
                                .collect(Collectors.toList()));
        session.execute(
                "INSERT INTO "
                        + session.sql(log.name())
                        + " ("
                        + kept
                        + ") SELECT "
                        + kept
                        + " FROM "
                        + copy);
        session.execute("DROP TABLE " + copy);
        session.dialect().nextSerial(session, log.name(), ID);
        return fresh;
    }

    private static boolean sameKind(LogicalType a, LogicalType b) {
        return a.getTypeRoot() == b.getTypeRoot();
    }

    private boolean hasMarks() {
        Marks marks = marks();
        return marks.of(Dataflow.DEFAULT) != null && marks.dataflows().isEmpty()
                || marks.dataflows().stream().anyMatch(flow -> marks.of(flow) != null);
    }

    private LogEntry override(@Nullable String dataflow, @Nullable Object value, String origin) {
        return session.transaction(
                () -> {
                    lock();
                    insert(
                            dataflow == null
                                    ? row(null, null, value, origin)
                                    : rowFor(dataflow, value, origin, false));
                    return entries(1).get(0);
                });
    }

    private Map<String, Object> rowFor(
            String dataflow, @Nullable Object value, String origin, boolean alsoFormer) {
        List<Dataflow> declared = declaredDataflows(session.tables().record(table));
        Set<Dataflow> known =
                new LinkedHashSet<>(
                        declared.isEmpty() || alsoFormer ? marks().dataflows() : List.of());
        known.addAll(declared);
        for (Dataflow flow : known) {
            if (flow.name().equals(dataflow) || flow.toString().equals(dataflow)) {
                return row(
                        flow.name(),
                        flow.name().equals(dataflow) ? null : flow.set(),
                        value,
                        origin);
            }
        }
        throw invalid(
                "%s has no dataflow '%s'. It has: %s.",
                table,
                dataflow,
                known.isEmpty()
                        ? Dataflow.DEFAULT
                        : known.stream().map(Dataflow::toString).collect(joining(", ")));
    }

    /** The dataflows that the table's load is defined with, whether or not the log names them. */
    public static List<Dataflow> declaredDataflows(TableRecord record) {
        List<Dataflow> flows = new ArrayList<>();
        record.section(TableRecord.Section.DATAFLOW)
                .forEach(
                        (key, set) ->
                                flows.add(
                                        new Dataflow(
                                                key.substring(0, key.length() - set.length() - 1),
                                                set)));
        return flows;
    }

    /** The record with these {@link #declaredDataflows}. */
    public static TableRecord declare(TableRecord record, List<Dataflow> flows) {
        return record.with(
                TableRecord.Section.DATAFLOW,
                flows.stream().collect(Collectors.toMap(Dataflow::toString, Dataflow::set)));
    }

    private static Map<String, Object> row(
            @Nullable String dataflow,
            @Nullable String set,
            @Nullable Object value,
            String origin) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put(DATAFLOW, dataflow);
        row.put(DATAFLOW_SET, set);
        row.put(VALUE, value);
        row.put(ORIGIN, origin);
        return row;
    }

    private void insert(Map<String, Object> row) {
        row.computeIfAbsent(ID, id -> session.dialect().nextSerial(session, log.name(), ID));
        session.execute(
                "INSERT INTO "
                        + session.sql(log.name())
                        + " ("
                        + quoteAll(row.keySet())
                        + ") VALUES ("
                        + row.values().stream().map(Sql::literal).collect(joining(", "))
                        + ")");
    }

    private List<LogEntry> select(String clause) {
        List<Column> columns =
                columns().stream()
                        .filter(column -> !column.isNested())
                        .collect(Collectors.toList());
        String list =
                columns.stream()
                        .map(column -> RowReader.asText(quote(column.name())))
                        .collect(joining(", "));
        return session.query(
                "SELECT " + list + " FROM " + session.sql(log.name()) + " l" + clause,
                row -> {
                    Map<String, Object> fields = new LinkedHashMap<>();
                    for (int i = 0; i < columns.size(); i++) {
                        fields.put(
                                columns.get(i).name(),
                                RowReader.value(row, i + 1, columns.get(i).type()));
                    }
                    return new LogEntry(fields);
                });
    }
}
