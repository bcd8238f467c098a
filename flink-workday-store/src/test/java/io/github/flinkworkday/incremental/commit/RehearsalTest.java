package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.testing.Journal;
import io.github.flinkworkday.incremental.testing.KillSwitch;
import io.github.flinkworkday.incremental.warehouse.Warehouse;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Each bad set-up is met by a rehearsal, by a load before it reads, and by its commit, in the same
 * words.
 */
class RehearsalTest extends CommitTestBase {
    private Warehouse warehouse;

    @BeforeEach
    void signIn() {
        warehouse = db.warehouse();
    }

    private void load(String columns, Merge.Builder merge, String... rows) {
        load(columns, merge.build(), NO_MARK, rows);
    }

    private void load(String columns, Merge merge, Bookmark bookmark, String... rows) {
        try (WarehouseWriter load = WarehouseWriter.begin(warehouse, table(), CLOCK);
                StagedRows staged = load.stage(rowType(columns), merge.key())) {
            write(staged, rows(staged.scratch().type(), rows));
            load.commit(staged, merge, bookmark);
        }
    }

    private void rehearse(String columns, Merge.Builder merge, String... rows) {
        rehearse(columns, merge.build(), NO_MARK, rows);
    }

    private void rehearse(String columns, Merge merge, Bookmark bookmark, String... rows) {
        Journal.rehearse(
                new WarehouseDestination(warehouse),
                table(),
                rowType(columns),
                merge,
                bookmark,
                rows(rowType(columns), rows));
    }

    private IncrementalLoadException refusal(String columns, Merge.Builder merge, String... rows) {
        return refusal(columns, merge.build(), NO_MARK, rows);
    }

    /** With no rows, the fault must be known before any is read. */
    private IncrementalLoadException refusal(
            String columns, Merge merge, Bookmark bookmark, String... rows) {
        List<String> tables = db.tables(schema);
        IncrementalLoadException rehearsed =
                failureOf(() -> rehearse(columns, merge, bookmark, rows));
        assertThat(db.tables(schema)).isEqualTo(tables);
        assertThat(failureOf(() -> load(columns, merge, bookmark, rows)))
                .hasMessage(rehearsed.getMessage());
        if (rows.length == 0) {
            assertThat(
                            failureOf(
                                    () -> {
                                        try (WarehouseWriter load =
                                                WarehouseWriter.begin(warehouse, table(), CLOCK)) {
                                            load.rehearse(
                                                    rowType(columns), merge, bookmark, List.of());
                                        }
                                    }))
                    .hasMessage(rehearsed.getMessage());
        }
        return rehearsed;
    }

    private static void assertIs(
            IncrementalLoadException refusal, Remedy remedy, String column, String... words) {
        assertRemedy(
                remedy,
                column,
                () -> {
                    throw refusal;
                },
                words);
    }

    private static String many(int count, String type) {
        return IntStream.range(0, count)
                .mapToObj(i -> "c" + i + " " + type)
                .collect(joining(", ", "id STRING, ", ""));
    }

    private static String noise(int length) {
        return new Random(1)
                .ints(length, 'A', 'Z')
                .mapToObj(Character::toString)
                .collect(joining());
    }

    private String signInAsAnother() throws SQLException {
        String user = db.postgres().createUser();
        db.execute("GRANT ALL ON SCHEMA " + schema + " TO " + user);
        warehouse = Warehouses.of(db.postgres().url(), user, TestPostgres.PASSWORD);
        return user;
    }

    @Test
    void aRehearsalLeavesNothingAndWaitsForNoLoadOrReader() throws SQLException {
        Journal.rehearse(
                new WarehouseDestination(warehouse),
                TableName.of(schema + "_new", "t"),
                rowType(COLUMNS),
                upsert().build(),
                upTo(1),
                rows(rowType(COLUMNS), "a|1"));
        assertThat(db.rows("SELECT schema_name FROM information_schema.schemata"))
                .doesNotContain(schema + "_new");

        commit(upTo(1), "a|1|1");
        try (WarehouseWriter running = begin();
                Connection reader = db.connect();
                Statement statement = reader.createStatement()) {
            statement.execute("BEGIN; SELECT * FROM " + schema + ".t");
            Merge.Builder guarded =
                    upsert().refresh(Merge.Refresh.FULL).guard(DeleteGuard.of(0.5, ""));
            rehearse("id STRING, v STRING, extra INT", guarded.build(), upTo(9), "b|x|1");
            running.rehearse(
                    rowType("id STRING, v BIGINT, extra INT"),
                    upsert().build(),
                    upTo(9),
                    List.of());
        }
        assertThat(db.tables(schema)).hasSize(3);
        assertThat(db.rows("SELECT table_name FROM _incremental_tables")).containsExactly("t");
        commit(upTo(2));
        assertThat(stored()).containsExactly("a|1|1");
        assertThat(db.rows("SELECT id FROM t_inc ORDER BY id")).containsExactly("1", "2");
    }

    @Test
    void aLoadOfTheSameShapeRehearsesWithoutWriting() {
        commit(upTo(1), "a|1|1");
        try (WarehouseWriter load = begin();
                KillSwitch atFirstWrite = new KillSwitch(0)) {
            load.rehearse(rowType(COLUMNS), upsert().build(), upTo(2), List.of());
            assertThat(atFirstWrite.hasFired()).isFalse();
            assertThatThrownBy(
                            () ->
                                    load.rehearse(
                                            rowType(COLUMNS + ", extra INT"),
                                            upsert().build(),
                                            upTo(2),
                                            List.of()))
                    .hasRootCauseMessage("Killed");
        }
    }

    @Test
    void findsNamesThatTheWarehouseCannotTake() {
        for (String name :
                db.isPostgres()
                        ? List.of(
                                "x".repeat(69),
                                "xmin",
                                "xmax",
                                "cmin",
                                "cmax",
                                "ctid",
                                "tableoid",
                                "_loaded_at")
                        : List.of("RowId", "ID", "_Loaded_At")) {
            assertIs(
                    refusal("id STRING, `" + name + "` INT", upsert()),
                    Remedy.RENAME_COLUMN,
                    name,
                    name);
        }
        if (db.isPostgres()) {
            db.execute("CREATE SEQUENCE t");
            assertIs(refusal(COLUMNS, upsert()), Remedy.RENAME_TABLE, null, "a sequence");
        } else {
            assertIs(
                    refusal("id STRING, g ARRAY<ROW<h ROW<a INT, A INT>>>", upsert()),
                    Remedy.RENAME_COLUMN,
                    "g.h.A",
                    "'g.h.a' and 'g.h.A'");
        }
        assertRemedy(
                Remedy.RENAME_SCHEMA,
                null,
                () ->
                        Journal.rehearse(
                                new WarehouseDestination(warehouse),
                                TableName.of("pg_catalog", "t"),
                                rowType(COLUMNS),
                                upsert().build(),
                                NO_MARK,
                                List.of()),
                "pg_catalog");
    }

    @Test
    void findsChangesThatNeedAFullRefreshAndRowsThatClash() {
        commit(upTo(1), "a|1|1");
        assertIs(
                refusal("id STRING, v STRING", upsert()),
                Remedy.FULL_REFRESH,
                "v",
                table() + " has type INT");
        assertIs(
                refusal(COLUMNS, Merge.of(WriteMode.UPSERT, List.of("v"))),
                Remedy.FULL_REFRESH,
                null,
                "the key (id)");
        assertIs(
                refusal(COLUMNS, upsert().build(), bookmark(new IntType(), null, Map.of())),
                Remedy.RESET_LOG,
                null,
                "marks of type DATE");
        assertIs(
                refusal(COLUMNS, upsert(), "b|1|1", "b|1|2"),
                Remedy.EXTEND_KEY,
                null,
                table() + " have the key");
        assertIs(refusal(COLUMNS, upsert(), "null|1|1"), Remedy.FILL_KEY, "id", "NULL in 1");
    }

    @Test
    void findsAnOverrideThatNamesNoDataflow() {
        commit(upTo(1));
        db.execute(
                "INSERT INTO t_inc (dataflow, increment_value) VALUES ('Default', DATE '2026-01-01')");
        assertThat(refusal(COLUMNS, upsert().build(), upTo(2)))
                .hasMessageContaining("the id 2 in " + table().log());
        commit(upsert().refresh(Merge.Refresh.FULL), upTo(2));
        commit(upTo(3));
    }

    @Test
    void findsStoredValuesThatANewTypeCannotHold() {
        commitAs("id STRING, v STRING", Merge.of(WriteMode.HISTORY, KEY), "a|x");
        assertIs(
                refusal(
                        "id STRING, v INT",
                        Merge.of(WriteMode.HISTORY, KEY).refresh(Merge.Refresh.FULL)),
                Remedy.RENAME_STORED_COLUMN,
                "v",
                "The history in " + table());
    }

    @Test
    void aPersonsConstraintSpeaksOfTheRealTable() {
        db.execute("CREATE TABLE t (id text PRIMARY KEY, d date, v int NOT NULL)");
        assertThat(failureOf(() -> rehearse(COLUMNS, upsert(), "a|1|null")))
                .hasMessageMatching("(?s).*(relation \"t\"|t\\.v).*")
                .hasMessageNotContaining("_incremental_");
    }

    @Test
    void findsWhatDependsOnAColumnThatMustChange() {
        commit(upTo(1), "a|1|1");
        if (db.isPostgres()) {
            db.execute(
                    "CREATE VIEW sums AS SELECT sum(v) FROM t; CREATE MATERIALIZED VIEW days AS SELECT d FROM t; CREATE VIEW marks AS SELECT increment_value FROM t_inc");
            assertIs(
                    refusal("id STRING, d DATE, v STRING", upsert().refresh(Merge.Refresh.FULL)),
                    Remedy.DROP_DEPENDENT,
                    "v",
                    "another type",
                    "view " + schema + ".sums");
            assertIs(
                    refusal("id STRING, v INT", upsert().refresh(Merge.Refresh.FULL)),
                    Remedy.DROP_DEPENDENT,
                    "d",
                    "dropped",
                    "materialized view " + schema + ".days");
            assertIs(
                    refusal(
                            COLUMNS,
                            upsert().refresh(Merge.Refresh.FULL).build(),
                            bookmark(new IntType(), null, Map.of())),
                    Remedy.DROP_DEPENDENT,
                    "increment_value",
                    table().log().toString(),
                    ".marks");
        } else {
            db.execute("CREATE INDEX sums ON t (v)");
        }
        assertIs(refusal("id STRING, v BIGINT", upsert()), Remedy.DROP_DEPENDENT, "v", "sums");

        db.execute(db.isPostgres() ? "DROP VIEW sums" : "DROP INDEX sums");
        load("id STRING, v BIGINT", upsert(), "b|2");
        assertThat(stored()).containsExactly("a|1|1", "b|null|2");
    }

    @Test
    void findsTooManyColumns() {
        if (!db.isPostgres()) {
            load(many(2000, "INT"), upsert(), "a" + "|1".repeat(2000));
            rehearse(many(2001, "INT"), upsert(), "a|2");
            return;
        }
        assertIs(refusal(many(2000, "INT"), upsert()), Remedy.FEWER_COLUMNS, null, "1,600 columns");
        assertIs(
                refusal(many(1599, "INT"), upsert()),
                Remedy.FEWER_COLUMNS,
                null,
                "those that loads add");
        assertIs(
                refusal(
                        many(33, "INT"),
                        Merge.of(
                                WriteMode.UPSERT,
                                IntStream.range(0, 33).mapToObj(i -> "c" + i).toList())),
                Remedy.SHORTER_KEY,
                null,
                "33 columns");
        load(many(1598, "INT"), upsert());
        db.execute("ALTER TABLE t DROP c0");
        assertIs(
                refusal("id STRING, extra INT", upsert()),
                Remedy.FEWER_COLUMNS,
                null,
                "the 1 that it once had");
    }

    @Test
    void findsARowOrAKeyThatIsTooLarge() {

        if (!db.isPostgres()) {
            rehearse(many(500, "STRING"), upsert(), noise(3000) + ("|" + noise(30)).repeat(500));
            return;
        }
        String narrow = "|x".repeat(500);
        assertIs(
                refusal(
                        many(500, "STRING"),
                        upsert(),
                        "a" + narrow,
                        "b" + narrow,
                        "wide" + ("|" + noise(30)).repeat(500),
                        "c" + narrow,
                        "d" + narrow),
                Remedy.FEWER_COLUMNS,
                null,
                "the key (id) = (wide)",
                "8,160");
        // This one fits until the table adds its load time.
        assertIs(
                refusal(
                        many(1016, "BIGINT"),
                        upsert(),
                        "a" + "|null".repeat(1016),
                        "wide" + "|1".repeat(1016)),
                Remedy.FEWER_COLUMNS,
                null,
                "the key (id) = (wide)");
        for (WriteMode mode : List.of(WriteMode.UPSERT, WriteMode.HISTORY)) {
            assertIs(
                    refusal(COLUMNS, Merge.of(mode, KEY), "a|1|1", noise(9000) + "|1|1"),
                    Remedy.SHORTER_KEY,
                    null,
                    "(id) = (" + noise(80) + "...)");
        }
    }

    @Test
    void aNulNamesItsRowAndColumn() {
        if (db.isPostgres()) {
            assertIs(
                    refusal("id STRING, memo STRING", upsert(), "a|fine", "b|x\0y"),
                    Remedy.REPLACE_VALUE,
                    "memo",
                    "'memo' of the row with the key (id) = (b)",
                    "NUL");
            assertIs(
                    refusal(
                            "id STRING, memo STRING",
                            Merge.of(WriteMode.APPEND, List.of()),
                            "x\0y|1"),
                    Remedy.REPLACE_VALUE,
                    "id",
                    "a row with (id) = (x\\u0000y)");
            assertRemedy(
                    Remedy.REPLACE_VALUE,
                    "m",
                    () ->
                            commitRows(
                                    "id STRING, m MAP<STRING, INT>",
                                    upsert(),
                                    Row.of("c", Map.of("\0", 1))),
                    "(id) = (c)",
                    "NUL");
        } else {
            load("id STRING, memo STRING", upsert(), "b|x\0y");
            assertThat(read("memo")).containsExactly("[x\0y]");
        }
    }

    @Test
    void findsRightsThatAreLacking() throws SQLException {
        if (!db.isPostgres()) {
            return;
        }
        Merge.Builder snapshot = Merge.of(WriteMode.APPEND, List.of()).deleteMissing(Scope.ALL);
        String user = signInAsAnother();
        db.execute("REVOKE TEMPORARY ON DATABASE " + db.postgres().name() + " FROM PUBLIC");
        assertIs(refusal(COLUMNS, snapshot), Remedy.GRANT_TEMPORARY, null, "temporary table");
        load(COLUMNS, upsert(), "a|1|1");

        db.execute("ALTER TABLE t OWNER TO postgres; GRANT SELECT, INSERT ON t TO " + user);
        assertThat(refusal(COLUMNS, upsert().deleteMissing(Scope.ALL)))
                .hasMessageContaining("that a load needs: UPDATE, DELETE");
        db.execute("GRANT ALL ON t TO " + user);
        rehearse(COLUMNS, upsert(), "a|1|2");
        assertThat(refusal(COLUMNS + ", extra INT", upsert()))
                .hasMessageContaining("does not own " + table());
    }
}
