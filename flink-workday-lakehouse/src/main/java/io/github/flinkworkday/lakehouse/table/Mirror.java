package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.commit.Warehouses;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Tables;
import io.github.flinkworkday.incremental.warehouse.Warehouse;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeTypes;

import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.stream.Collectors.joining;

/**
 * A temporary warehouse with a copy of one lake table: its columns, its notes, and those rows that
 * the work at hand needs. The warehouse's own code then works on it, so both follow one set of
 * rules.
 */
final class Mirror implements AutoCloseable {
    /** Where a row is stored; NULL in a new one. */
    static final String FILE = TableName.OWN_PREFIX + "file";

    static final String POSITION = TableName.OWN_PREFIX + "position";

    /** A row's {@code _loaded_at} as it is stored. Every change of a row changes the original. */
    static final String STORED_AT = TableName.OWN_PREFIX + "stored_at";

    private static final List<String> TRACKING = List.of(FILE, POSITION, STORED_AT);
    private static final int LOG_ENTRIES_KEPT = 50;

    final TableName name;
    final Session session;
    final Destination warehouse;
    private final Format format;
    private boolean used;

    Mirror(TableName name, Format format) {
        Warehouse temporary = Warehouses.temporary();
        this.name = name;
        this.format = format;
        this.session = temporary.connect();
        this.warehouse = new WarehouseDestination(temporary);
        // A local copy of a file may gain columns after it was first read.
        session.execute("SET enable_external_file_cache = false");
    }

    static boolean isTracking(String column) {
        return TRACKING.contains(column);
    }

    String sql() {
        return session.sql(name);
    }

    void drop() {
        if (used) {
            session.tables().drop(name);
        }
        used = true;
    }

    /** Creates the table, without rows. */
    void create(RowType stored, Notes notes, boolean tracked) {
        TableRecord record = new TableRecord(notes.record());
        List<RowType.RowField> fields = new ArrayList<>();
        for (RowType.RowField field : stored.getFields()) {
            fields.add(new RowType.RowField(field.getName(), typeOf(field, record, format)));
        }
        if (tracked) {
            fields.addAll(
                    List.of(
                            new RowType.RowField(FILE, new IntType()),
                            new RowType.RowField(POSITION, new BigIntType()),
                            new RowType.RowField(STORED_AT, Tables.LOAD_TIME)));
        }
        session.tables().prepare(name.schema());
        session.tables().create(name, new RowType(fields), List.of());
        if (record.has(TableRecord.Flag.STAMPED)
                && stored.getFieldNames().contains(Tables.LOADED_AT)) {
            session.alter(name).markStamp();
        }
        if (notes.markType() != null) {
            List<String> columns =
                    IncrementLog.create(
                                    session,
                                    name,
                                    LogicalTypeParser.parse(
                                            notes.markType(), Mirror.class.getClassLoader()))
                            .columns()
                            .stream()
                            .map(Column::name)
                            .toList();
            session.execute(
                    "INSERT INTO %s VALUES %s"
                            .formatted(
                                    session.sql(name.log()),
                                    notes.log().stream()
                                            .map(
                                                    entry ->
                                                            columns.stream()
                                                                    .map(entry::get)
                                                                    .map(Sql::literal)
                                                                    .collect(
                                                                            joining(
                                                                                    ", ", "(",
                                                                                    ")")))
                                            .collect(joining(", "))));
        }
        session.tables().save(name, record);
    }

    /** The remembered type is the finer, and holds while no one has altered the column. */
    static LogicalType typeOf(RowType.RowField stored, TableRecord record, Format format) {
        return record.type(stored.getName())
                .filter(type -> LakeTypes.isFor(stored.getType(), type, format))
                .orElse(stored.getType());
    }

    StoredTable table() {
        return session.tables().require(name);
    }

    /** The columns that the lake table has, or is to have. */
    static List<Column> columnsOf(StoredTable table) {
        return table.columns().stream().filter(column -> !isTracking(column.name())).toList();
    }

    /** The notes as they are now, without a commit of their own. */
    Notes notes(StoredTable table) {
        Optional<IncrementLog> log = IncrementLog.find(session, name, table.record());
        if (log.isEmpty()) {
            return Notes.of(table.record().entries(), null, List.of());
        }
        List<String> columns = log.get().columns().stream().map(Column::name).toList();
        List<Map<String, String>> entries =
                session.query(
                        String.format(
                                Locale.ROOT,
                                """
            SELECT CAST(COLUMNS(*) AS VARCHAR) FROM %s l
            QUALIFY row_number() OVER (ORDER BY l.id DESC) <= %d OR l.id = max(l.id) OVER (PARTITION BY l.dataflow, l.dataflow_set)
            ORDER BY l.id""",
                                session.sql(name.log()),
                                LOG_ENTRIES_KEPT),
                        row -> {
                            Map<String, String> entry = new LinkedHashMap<>();
                            for (int i = 0; i < columns.size(); i++) {
                                entry.put(columns.get(i), row.getString(i + 1));
                            }
                            entry.values().removeIf(Objects::isNull);
                            return entry;
                        });
        return Notes.of(
                table.record().entries(),
                log.get().valueType().copy(true).asSerializableString(),
                entries);
    }

    @Override
    public void close() {
        try (session) {
            session.execute(
                    "USE memory; DETACH "
                            + quote(
                                    session.query(
                                                    "SELECT current_database()",
                                                    row -> row.getString(1))
                                            .get(0)));
        }
    }
}
