package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.testing.Journal;
import io.github.flinkworkday.incremental.testing.TestWarehouse;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.commit.CommitTestBase.rowType;
import static io.github.flinkworkday.incremental.testing.OnEachWarehouse.assertRemedy;
import static org.assertj.core.api.Assertions.assertThat;

/** PostgreSQL databases whose encoding is not UTF8. */
class EncodingTest {
    private static final TableName TABLE = TableName.of("public", "t");
    private static final RowType TYPE = rowType("id STRING, memo STRING, g MAP<STRING, STRING>");

    private static void load(TestWarehouse db, List<RowData> rows) {
        try (WarehouseWriter load =
                        WarehouseWriter.begin(db.warehouse(), TABLE, Clock.systemUTC());
                StagedRows staged = load.stage(TYPE, List.of("id"))) {
            CommitTestBase.write(staged, rows);
            load.commit(
                    staged,
                    CommitTestBase.upsert().build(),
                    CommitTestBase.bookmark(null, null, Map.of("filter", "Memo <> '東'")));
        }
    }

    @Test
    void textThatLatin1LacksIsRefusedByRowAndColumn(@TempDir Path folder) throws SQLException {
        try (TestWarehouse db =
                new TestWarehouse(TestPostgres.createEncoded("LATIN1"), false, folder)) {
            Map<String, Row> faults =
                    Map.of(
                            "memo",
                            Row.of("bad", "東", null),
                            "g",
                            Row.of("bad", "é", Map.of("k", "東")));
            faults.forEach(
                    (column, fault) -> {
                        // More rows than one COPY takes.
                        List<RowData> rows =
                                new ArrayList<>(
                                        IntStream.range(0, 25_000)
                                                .<RowData>mapToObj(
                                                        i ->
                                                                GenericRowData.of(
                                                                        StringData.fromString(
                                                                                "é" + i),
                                                                        null,
                                                                        null))
                                                .toList());
                        rows.addAll(22_222, CommitTestBase.internal(TYPE, fault));
                        assertRemedy(
                                Remedy.USE_UTF8,
                                column,
                                () -> load(db, rows),
                                "(id) = (bad)",
                                "LATIN1");
                        assertRemedy(
                                Remedy.USE_UTF8,
                                column,
                                () ->
                                        Journal.rehearse(
                                                new WarehouseDestination(db.warehouse()),
                                                TABLE,
                                                TYPE,
                                                CommitTestBase.upsert().build(),
                                                CommitTestBase.NO_MARK,
                                                rows.subList(22_220, 22_225)),
                                "(id) = (bad)",
                                "LATIN1");
                    });
            assertRemedy(
                    Remedy.RENAME_COLUMN,
                    "東",
                    () ->
                            Journal.rehearse(
                                    new WarehouseDestination(db.warehouse()),
                                    TABLE,
                                    rowType("id STRING, `東` INT"),
                                    CommitTestBase.upsert().build(),
                                    CommitTestBase.NO_MARK,
                                    List.of()),
                    "LATIN1");
            assertRemedy(
                    Remedy.RENAME_TABLE,
                    null,
                    () ->
                            WarehouseWriter.begin(
                                    db.warehouse(), TABLE.sibling("東"), Clock.systemUTC()),
                    "LATIN1");

            load(db, CommitTestBase.internal(TYPE, Row.of("a", "é", Map.of("é", "é"))));
            assertThat(db.rows("SELECT memo, g FROM t")).containsExactly("é|{\"é\": \"é\"}");
        }
    }

    @Test
    void sqlAsciiHoldsAnyText(@TempDir Path folder) throws SQLException {
        try (TestWarehouse db =
                new TestWarehouse(TestPostgres.createEncoded("SQL_ASCII"), false, folder)) {
            load(db, CommitTestBase.internal(TYPE, Row.of("a", "東😀", Map.of("😀", "東😀"))));
            assertThat(db.rows("SELECT memo, g FROM t")).containsExactly("東😀|{\"😀\": \"東😀\"}");
        }
    }
}
