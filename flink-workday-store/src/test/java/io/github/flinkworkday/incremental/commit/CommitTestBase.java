package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.testing.OnEachWarehouse;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.QueryInputFormat;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Commits rows that are written as text, without a Flink job. */
abstract class CommitTestBase extends OnEachWarehouse {
    static final String COLUMNS = "id STRING, d DATE, v INT";
    static final List<String> KEY = List.of("id");

    static final TableDefinition BY_ID = new TableDefinition(WriteMode.UPSERT, KEY);
    static final Bookmark NO_MARK = bookmark(null, null, Map.of());

    /** Stands still, so that only the commit can make {@code _loaded_at} rise. */
    static final Clock CLOCK = Clock.fixed(Instant.parse("2026-03-10T09:00:00Z"), ZoneOffset.UTC);

    TableName table() {
        return TableName.of(schema, "t");
    }

    WarehouseWriter begin() {
        return WarehouseWriter.begin(db.warehouse(), table(), CLOCK);
    }

    static LocalDate day(int ofMarch) {
        return LocalDate.of(2026, 3, ofMarch);
    }

    static Merge.Builder upsert() {
        return Merge.of(WriteMode.UPSERT, KEY);
    }

    static Bookmark upTo(int day) {
        return bookmark(new DateType(), day(day), Map.of());
    }

    static Bookmark bookmark(LogicalType cursorType, Object mark, Map<String, String> properties) {
        return new Bookmark(
                "load",
                cursorType,
                List.of(new Advance(Dataflow.DEFAULT, null, mark, mark)),
                false,
                properties);
    }

    RowCounts commit(Merge.Builder merge, String... rows) {
        return commit(merge, NO_MARK, rows);
    }

    RowCounts commit(Bookmark bookmark, String... rows) {
        return commit(upsert(), bookmark, rows);
    }

    RowCounts commit(Merge.Builder merge, Bookmark bookmark, String... rows) {
        return commitAs(COLUMNS, merge, bookmark, rows).rows();
    }

    CommitResult commitAs(String columns, Merge.Builder merge, String... rows) {
        return commitAs(columns, merge, NO_MARK, rows);
    }

    CommitResult commitAs(String columns, Merge.Builder merge, Bookmark bookmark, String... rows) {
        try (WarehouseWriter load = begin();
                StagedRows staged = fill(load.session(), columns, rows)) {
            return load.commit(staged, merge.build(), bookmark);
        }
    }

    /** Commits rows of Flink's external classes, which may be nested. */
    RowCounts commitRows(String columns, Merge.Builder commit, Row... rows) {
        RowType type = rowType(columns);
        try (WarehouseWriter load = begin();
                StagedRows staged = load.stage(type, commit.build().key())) {
            write(staged, internal(type, rows));
            return load.commit(staged, commit.build(), NO_MARK).rows();
        }
    }

    static List<RowData> internal(RowType type, Row... rows) {
        return Arrays.stream(rows).map(row -> (RowData) converter(type).toInternal(row)).toList();
    }

    /** The table's rows as a job reads them, in the order of its first column. */
    List<String> read(String... columns) {
        try (Session session = db.warehouse().connect()) {
            List<Column> wanted =
                    Arrays.stream(columns)
                            .map(session.tables().require(table())::requireColumn)
                            .toList();
            QueryInputFormat scan =
                    new QueryInputFormat(
                            db.warehouse(), wanted, session.sql(table()) + " ORDER BY 1");
            List<String> rows = new ArrayList<>();
            try {
                scan.open(new GenericInputSplit(0, 1));
                while (!scan.reachedEnd()) {
                    rows.add(
                            converter(Column.rowType(wanted))
                                    .toExternal(scan.nextRecord(null))
                                    .toString()
                                    .replace("+I", ""));
                }
            } finally {
                scan.close();
            }
            return rows;
        }
    }

    static DataStructureConverter<Object, Object> converter(RowType type) {
        DataStructureConverter<Object, Object> converter =
                DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(type));
        converter.open(CommitTestBase.class.getClassLoader());
        return converter;
    }

    StagedRows fill(Session session, String columns, String... rows) {
        RowType type = rowType(columns);
        StagedRows staged =
                new StagedRows(session, table(), ScratchTable.create(session, schema, type));
        write(staged, rows(type, rows));
        return staged;
    }

    static RowType rowType(String columns) {
        return (RowType)
                LogicalTypeParser.parse(
                        "ROW<" + columns + ">", CommitTestBase.class.getClassLoader());
    }

    static void write(StagedRows staged, List<RowData> rows) {
        try (SinkWriter<RowData> writer = staged.scratch().writer()) {
            for (RowData row : rows) {
                writer.write(row, null);
            }
            writer.flush(true);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Values stand between bars; a date is its day in March 2026. */
    static List<RowData> rows(RowType type, String... rows) {
        return Arrays.stream(rows).map(row -> parse(type, row.split("\\|"))).toList();
    }

    private static RowData parse(RowType type, String[] values) {
        GenericRowData row = new GenericRowData(values.length);
        for (int i = 0; i < values.length; i++) {
            LogicalType field = type.getTypeAt(i);
            if (!values[i].equals("null")) {
                row.setField(
                        i,
                        Values.toInternal(
                                field,
                                field instanceof DateType
                                        ? day(Integer.parseInt(values[i]))
                                        : Values.parse(field, values[i], ZoneOffset.UTC)));
            }
        }
        return row;
    }

    List<String> stored() {
        return db.rows("SELECT id, CAST(extract(day FROM d) AS int), v FROM t ORDER BY 1, 2, 3");
    }

    Object mark() {
        try (WarehouseWriter load = begin()) {
            return load.marks().of(Dataflow.DEFAULT);
        }
    }

    static RowCounts counts(long read, long inserted, long updated, long unchanged, long deleted) {
        return new RowCounts(read, inserted, updated, unchanged, deleted);
    }
}
