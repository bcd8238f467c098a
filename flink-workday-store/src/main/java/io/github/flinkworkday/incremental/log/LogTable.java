package io.github.flinkworkday.incremental.log;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.Dialect;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/**
 * The table that holds an increment log: its layout, and the SQL that reads and writes its rows.
 */
final class LogTable {
    static final String LOADED_AT = "loaded_at";
    static final String ORIGIN = "origin";
    static final String RANGE_FROM = "range_from";
    static final String RANGE_TO = "range_to";
    static final List<String> COUNTS =
            List.of(
                    "rows_read",
                    "rows_inserted",
                    "rows_updated",
                    "rows_unchanged",
                    "rows_deleted",
                    "duration_ms");

    private static final List<String> OF_CURSOR_TYPE =
            List.of(IncrementLog.VALUE, RANGE_FROM, RANGE_TO);
    private static final String CREATE =
            "CREATE TABLE %s (%s, loaded_at timestamp with time zone DEFAULT now(), dataflow text, dataflow_set text,"
                    + " increment_value %3$s, origin text DEFAULT 'override', range_from %3$s, range_to %3$s, %4$s)";

    final Session session;

    /** The table whose log this is. */
    final TableName owner;

    final StoredTable stored;

    LogTable(Session session, TableName owner, StoredTable stored) {
        this.session = session;
        this.owner = owner;
        this.stored = stored;
    }

    static LogTable create(Session session, TableName owner, LogicalType cursorType) {
        TableName name = owner.log();
        Dialect dialect = session.dialect();
        session.names().checkLog(owner);
        String cursor = dialect.nativeType(IncrementLog.VALUE, cursorType);
        session.execute(
                String.format(
                        CREATE,
                        session.sql(name),
                        dialect.serials().serialColumn(session, name, IncrementLog.ID),
                        cursor,
                        COUNTS.stream().map(count -> count + " bigint").collect(joining(", "))));
        return new LogTable(session, owner, session.tables().require(name));
    }

    /** The columns that every row is given; more may be put in. */
    static Map<String, Object> row(
            @Nullable String dataflow,
            @Nullable String set,
            @Nullable Object value,
            String origin) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put(IncrementLog.DATAFLOW, dataflow);
        row.put(IncrementLog.DATAFLOW_SET, set);
        row.put(IncrementLog.VALUE, value);
        row.put(ORIGIN, origin);
        return row;
    }

    String sql() {
        return session.sql(stored.name());
    }

    void insert(Map<String, Object> row) {
        row.computeIfAbsent(
                IncrementLog.ID,
                id ->
                        session.dialect()
                                .serials()
                                .nextSerial(session, stored.name(), IncrementLog.ID));
        session.execute(
                String.format(
                        "INSERT INTO %s (%s) VALUES %s",
                        sql(), quoteAll(row.keySet()), Sql.tuple(row.values().stream())));
    }

    /** {@code clauses} follow FROM, and know the table as {@code l}. */
    List<LogEntry> select(String clauses) {
        List<Column> columns =
                stored.columns().stream()
                        .filter(column -> !column.isNested())
                        .collect(Collectors.toList());
        return session.select(columns, sql() + " l " + clauses).stream()
                .map(LogEntry::new)
                .collect(Collectors.toList());
    }

    /** Gives the marks and ranges another type. Their values are cast, or else all become NULL. */
    LogTable retyped(LogicalType type, boolean keepValues) {
        if (!session.dialect().altersTablesWithDefaults()) {
            return recreated(type, keepValues);
        }
        OF_CURSOR_TYPE.forEach(
                column ->
                        session.alter(stored.name())
                                .changeType(stored.requireColumn(column), type, keepValues));
        return new LogTable(session, owner, session.tables().require(stored.name()));
    }

    private LogTable recreated(LogicalType cursorType, boolean keepValues) {
        String copy = TableName.OWN_PREFIX + "old_log";
        session.execute(
                String.format("CREATE TEMPORARY TABLE %s AS SELECT * FROM %s", copy, sql()));
        session.dialect().serials().dropWithSerial(session, stored.name());
        LogTable fresh = create(session, owner, cursorType);
        String kept =
                quoteAll(
                        fresh.stored.columns().stream()
                                .map(Column::name)
                                .filter(name -> keepValues || !OF_CURSOR_TYPE.contains(name))
                                .collect(Collectors.toList()));
        session.execute(
                String.format("INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s", sql(), kept, copy));
        session.execute("DROP TABLE " + copy);
        session.dialect().serials().nextSerial(session, stored.name(), IncrementLog.ID);
        return fresh;
    }
}
