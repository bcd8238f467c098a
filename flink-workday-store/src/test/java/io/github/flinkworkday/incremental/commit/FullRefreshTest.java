package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.destination.WriteMode;

import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class FullRefreshTest extends CommitTestBase {
    private static Merge.Builder soft(String... key) {
        return Merge.into(new TableDefinition(WriteMode.UPSERT, List.of(key)).withSoftDeletes())
                .deleteMissing(Scope.ALL);
    }

    /** Leaves a and b, each with a person's note, and the soft-deleted row "gone". */
    private void annotate() {
        commit(soft("id"), "a|1|1", "b|2|2", "gone|3|3");
        commit(soft("id"), "a|1|1", "b|2|2");
        db.execute("ALTER TABLE t ADD COLUMN note text; UPDATE t SET note = 'on ' || id");
    }

    private List<String> annotated(String columns) {
        return db.rows(
                "SELECT id, " + columns + ", note, _deleted_at IS NOT NULL FROM t ORDER BY 1, 2");
    }

    private List<String> columns() {
        try (WarehouseWriter load = begin()) {
            return load.table().orElseThrow().dataType().getFieldNames();
        }
    }

    @Test
    void softDeletedRowsAndAPersonsColumnOutlastNewDroppedAndRetypedColumns() {
        annotate();
        commit(soft("id").refresh(Merge.Refresh.FULL), "a|1|5", "b|2|2");
        assertThat(annotated("v"))
                .containsExactly("a|5|on a|false", "b|2|on b|false", "gone|3|on gone|true");

        commitAs(
                "id STRING, v STRING, extra INT",
                soft("id").refresh(Merge.Refresh.FULL),
                "a|x|7",
                "c|null|8");
        assertThat(annotated("v, extra"))
                .containsExactly(
                        "a|x|7|on a|false",
                        "b|2|null|on b|true",
                        "c|null|8|null|false",
                        "gone|3|null|on gone|true");
        assertThat(columns()).containsExactlyInAnyOrder("id", "v", "extra", "note");
    }

    @Test
    void onlyValuesThatStayMustFitANewType() {
        String text = "id STRING, v STRING";
        String number = "id STRING, v DECIMAL(9, 2)";
        commitAs(text, soft("id"), "a|n/a", "b|n/a", "gone|10");
        commitAs(text, soft("id"), "a|n/a", "b|n/a");

        assertRemedy(
                Remedy.RENAME_STORED_COLUMN,
                "v",
                () -> commitAs(number, soft("id").refresh(Merge.Refresh.FULL), "a|null"),
                "soft-deleted");
        assertThat(
                        commitAs(number, soft("id").refresh(Merge.Refresh.FULL), "a|null", "b|2")
                                .rows()
                                .updated())
                .as("a lost its value too")
                .isEqualTo(2);
        assertThat(read("id", "v")).containsExactly("[a, null]", "[b, 2.00]", "[gone, 10.00]");

        assertRemedy(
                Remedy.RENAME_STORED_COLUMN,
                "v",
                () ->
                        commitAs(
                                "id STRING, v DATE",
                                soft("id").refresh(Merge.Refresh.FULL),
                                "a|1",
                                "b|2"),
                "DATE");
        db.execute("ALTER TABLE t RENAME v TO old_v");
        commitAs("id STRING, v DATE", soft("id").refresh(Merge.Refresh.FULL), "a|1", "b|2");
        assertThat(read("id", "v", "old_v"))
                .contains("[b, 2026-03-02, 2.00]", "[gone, null, 10.00]");
    }

    @Test
    void rowsAreMatchedUnderANewKeyOrItsNewType() {
        annotate();
        commit(soft("v").refresh(Merge.Refresh.FULL), "null|1|1", "b|2|2");
        commitAs(
                "id STRING, d DATE, v STRING",
                soft("v").refresh(Merge.Refresh.FULL),
                "a|1|1",
                "b|2|2");
        assertThat(annotated("v"))
                .containsExactly("a|1|on a|false", "b|2|on b|false", "gone|3|on gone|true");

        String columns = "id STRING, v STRING, line INT";
        assertRemedy(
                Remedy.REMOVE_DELETED_ROWS,
                null,
                () -> commitAs(columns, soft("id", "line").refresh(Merge.Refresh.FULL), "a|1|1"),
                "(id, line), 1 of");
        db.execute("DELETE FROM t WHERE _deleted_at IS NOT NULL");
        assertThat(
                        commitAs(
                                        columns,
                                        soft("id", "line").refresh(Merge.Refresh.FULL),
                                        "a|1|1",
                                        "a|1|2")
                                .rows())
                .isEqualTo(counts(2, 2, 0, 0, 2));
        assertThat(annotated("line")).containsExactly("a|1|null|false", "a|2|null|false");

        commitAs(columns, soft().refresh(Merge.Refresh.FULL), "a|1|1", "a|1|1", "null|1|2");
        assertThat(db.rows("SELECT count(*), count(_deleted_at) FROM t")).containsExactly("4|1");
    }

    @Test
    void aKeyThatDoesNotFitItsNewTypeCostsNoNote() {
        commit(upsert(), "1|1|1", "n/a|1|1");
        String columns = "id INT, d DATE, v INT";
        db.execute("ALTER TABLE t ADD COLUMN note text; UPDATE t SET note = 'kept'");
        assertRefused(
                Kind.INVALID,
                () -> commitAs(columns, upsert().refresh(Merge.Refresh.FULL), "1|1|1"),
                "key column 'id'");
        db.execute("DELETE FROM t WHERE id = 'n/a'");
        commitAs(columns, upsert().refresh(Merge.Refresh.FULL), "1|1|1");
        assertThat(db.rows("SELECT id, note FROM t")).containsExactly("1|kept");
    }

    @Test
    void aRebuildKeepsOnlyAPersonsColumn() {
        annotate();
        commitAs(
                "id STRING, d DATE, v STRING",
                soft("id").refresh(Merge.Refresh.REBUILD),
                "a|1|hashed");
        assertThat(annotated("v")).containsExactly("a|hashed|on a|false");
    }

    @Test
    void aHistoryBeginsWithTheRowsThatWereThere() {
        annotate();
        commit(Merge.of(WriteMode.HISTORY, KEY).refresh(Merge.Refresh.FULL), "a|1|5");
        commit(Merge.of(WriteMode.HISTORY, KEY), "a|1|6");
        assertThat(annotated("v, \"__END_AT\" IS NULL"))
                .containsExactly(
                        "a|5|false|on a|false", "a|6|true|on a|false", "gone|3|false|on gone|true");
    }

    @Test
    void aFieldThatLeavesAGroupLeavesSoftDeletedRowsToo() {
        commitRows(
                "id STRING, g ARRAY<ROW<a INT, secret STRING>>",
                soft("id"),
                Row.of("gone", new Row[] {Row.of(1, "clear"), null, Row.of(null, "clear")}));
        commitRows(
                "id STRING, g ARRAY<ROW<a BIGINT>>",
                soft("id").refresh(Merge.Refresh.FULL),
                Row.of("new", null));

        assertThat(read("id", "g")).containsExactly("[gone, [[1], null, [null]]]", "[new, null]");
        assertThat(db.rows("SELECT CAST(g AS text) FROM t").toString()).doesNotContain("clear");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"id STRING, v INT, extra INT", "id STRING, v STRING", "id STRING, v BIGINT"})
    void anOpenReaderSeesTheOldRows(String columns) throws SQLException {
        commit(upsert(), "a|1|1", "b|2|2");
        db.execute("CREATE TABLE other AS SELECT 1 AS n");
        Merge.Builder commit =
                columns.endsWith("BIGINT") ? upsert() : upsert().refresh(Merge.Refresh.REBUILD);
        try (Connection reader = db.connect();
                Statement statement = reader.createStatement()) {
            statement.execute(db.isPostgres() ? "BEGIN ISOLATION LEVEL REPEATABLE READ" : "BEGIN");
            statement.executeQuery("SELECT * FROM " + schema + ".other").close();

            commitAs(columns, commit, columns.contains("extra") ? "c|3|3" : "c|3");
            ResultSet seen =
                    statement.executeQuery(
                            "SELECT string_agg(id, ',' ORDER BY id) FROM " + schema + ".t");
            seen.next();
            assertThat(seen.getString(1)).isEqualTo("a,b");
        }
    }

    @Test
    void indexesGrantsAndViewsOutlastARefreshOrStopIt() {
        annotate();
        db.execute(
                "CREATE VIEW notes AS SELECT id, note FROM %s.t; CREATE INDEX by_v ON t (v); CREATE INDEX by_note ON t (note); CREATE INDEX by_d ON t (d)"
                        .formatted(schema));
        if (db.isPostgres()) {
            db.execute(
                    "GRANT SELECT ON t TO pg_monitor; GRANT UPDATE (v) ON t TO pg_monitor; COMMENT ON COLUMN t.v IS 'mine'; ALTER TABLE t ADD CHECK (v > 0)");
        }

        assertRemedy(
                Remedy.DROP_DEPENDENT,
                null,
                () ->
                        commitAs(
                                "id STRING, v STRING",
                                soft("id").refresh(Merge.Refresh.FULL),
                                "a|x"),
                db.isPostgres() ? "CHECK ((v > 0))" : "by_d");
        assertThat(annotated("v"))
                .containsExactly("a|1|on a|false", "b|2|on b|false", "gone|3|on gone|true");
        db.execute(db.isPostgres() ? "ALTER TABLE t DROP CONSTRAINT t_v_check" : "DROP INDEX by_d");
        commitAs("id STRING, v STRING", soft("id").refresh(Merge.Refresh.FULL), "a|x");
        assertThat(db.rows("SELECT note FROM notes ORDER BY id"))
                .containsExactly("on a", "on b", "on gone");
        assertThat(db.rows("SELECT indexname FROM pg_indexes WHERE schemaname = '" + schema + "'"))
                .contains("by_v", "by_note");
        if (db.isPostgres()) {
            assertThat(
                            db.rows(
                                    "SELECT has_table_privilege('pg_monitor', 't', 'SELECT'), has_column_privilege('pg_monitor', 't', 'v', 'UPDATE'), col_description(attrelid, attnum) FROM pg_attribute WHERE attrelid = 't'::regclass AND attname = 'v'"))
                    .containsExactly("true|true|mine");
        }
        assertThat(commitAs("id STRING, v STRING", soft("id"), "a|y").rows().updated()).isOne();
    }

    @Test
    void aHistoryWhoseOldVersionsLackItsNewKeyShowsNone() {
        commit(Merge.of(WriteMode.HISTORY, KEY), "a|1|1");
        commitAs(
                "id STRING, line INT",
                Merge.of(WriteMode.HISTORY, List.of("id", "line")).refresh(Merge.Refresh.FULL),
                "a|1");
        try (WarehouseWriter load = begin()) {
            assertThat(TableEdit.identity(load.table().orElseThrow(), false)).isEmpty();
        }
    }

    @Test
    void aPersonsKeyAndRequiredColumnOutlastARefresh() {
        db.execute(
                "CREATE TABLE t (id text PRIMARY KEY, d date, v int, note text NOT NULL DEFAULT 'new')");
        commit(Merge.of(WriteMode.UPSERT, KEY), "a|1|1", "b|1|2");
        commitAs(
                "id STRING, v STRING, extra INT",
                Merge.of(WriteMode.UPSERT, KEY).refresh(Merge.Refresh.FULL),
                "a|x|1",
                "c|y|2");

        assertThat(db.rows("SELECT id, v, note FROM t ORDER BY id"))
                .containsExactly("a|x|new", "c|y|new");
        assertThatThrownBy(() -> db.execute("INSERT INTO t (id) VALUES ('a')"))
                .hasStackTraceContaining("uplicate key");
        assertThatThrownBy(() -> db.execute("UPDATE t SET note = NULL"))
                .hasStackTraceContaining("constraint");
    }

    @Test
    void aCheckOnAnotherColumnOutlastsARefreshOrStopsIt() {
        db.execute("CREATE TABLE t (id text, d date, v int CHECK (v < 9))");
        Merge.Builder refresh = Merge.of(WriteMode.UPSERT, KEY).refresh(Merge.Refresh.FULL);
        commit(refresh, "a|1|1");
        commitAs("id STRING, v INT, extra INT", refresh, "a|2|1");
        if (!db.isPostgres()) {
            db.execute("CREATE INDEX by_id ON t (id)");
            assertRefused(
                    Kind.INVALID,
                    () -> commitAs("id STRING, v INT, other INT", refresh, "a|2|1"),
                    "keep these constraints: CHECK");
        }

        assertThatThrownBy(() -> db.execute("UPDATE t SET v = 9"))
                .hasStackTraceContaining("constraint");
    }

    @Test
    void aPersonsTableTakesAnotherKey() {
        db.execute(
                "CREATE TABLE t (id text PRIMARY KEY, v int NOT NULL, note text DEFAULT 'new'); INSERT INTO t VALUES ('a', 1, 'old')");
        commit(
                Merge.of(WriteMode.UPSERT, List.of("v")).refresh(Merge.Refresh.FULL),
                "null|1|1",
                "null|1|2");
        assertThat(db.rows("SELECT v, note FROM t ORDER BY v")).containsExactly("1|old", "2|new");
    }

    @ParameterizedTest
    @EnumSource(names = {"UPSERT", "HISTORY"})
    void aNameThatChangesOnlyInCaseIsTheSameAtAnyDepth(WriteMode mode) {
        String before =
                "Id STRING, Mémo STRING, Lines ARRAY<ROW<Été STRING, Sub MAP<STRING, ROW<Code INT>>>>";
        String after =
                "ID STRING, MÉMO STRING, lines ARRAY<ROW<éTÉ STRING, sub MAP<STRING, ROW<CODE INT>>>>";
        Row[] lines = {Row.of("x", Map.of("k", Row.of(1)))};
        commitRows(
                before,
                Merge.of(mode, List.of("Id")),
                Row.of("a", "kept", lines),
                Row.of("b", "old", null),
                Row.of("c", "same", lines));

        Merge.Builder next =
                Merge.of(mode, List.of("ID"))
                        .sequenceBy(List.of("MÉMO"))
                        .replacing(Merge.Replaces.NOT_NEWER_OR_FAILS)
                        .deleteMissing(Scope.between("MÉMO", "z", null));
        assertThat(
                        commitRows(
                                after,
                                next,
                                Row.of("b", "other", lines),
                                Row.of("c", "same", lines),
                                Row.of("d", "new", lines)))
                .isEqualTo(counts(3, 1, 1, 1, 0));
        assertThat(columns()).containsExactly("Id", "Mémo", "Lines");
        assertThat(read("Id", "Mémo", "Lines"))
                .contains(
                        "[a, kept, [[x, {k=[1]}]]]",
                        "[b, other, [[x, {k=[1]}]]]",
                        "[d, new, [[x, {k=[1]}]]]");

        List<String> differences = new ArrayList<>();
        try (WarehouseWriter load = begin();
                StagedRows staged = load.stage(rowType(after), List.of())) {
            write(
                    staged,
                    internal(
                            rowType(after),
                            Row.of("a", "kept", lines),
                            Row.of("b", "other", lines),
                            Row.of("c", "edited", lines)));
            staged.differences(
                    Merge.of(mode, List.of("ID")).build(),
                    Scope.ALL,
                    found -> differences.add(found.toString()));
        }
        assertThat(differences).containsExactly("EXTRA [d]", "DIFFERENT [c] in [MÉMO]");
    }

    @Test
    void aFullRefreshTakesTheNewSpellingAndKeepsTheValues() {
        commitRows("Id STRING, G ROW<É INT>", soft("Id"), Row.of("gone", Row.of(1)));
        commitRows(
                "ID STRING, g ROW<é INT>",
                soft("ID").refresh(Merge.Refresh.FULL),
                Row.of("new", Row.of(2)));
        assertThat(columns()).containsExactly("ID", "g");
        assertThat(read("ID", "g")).containsExactly("[gone, [1]]", "[new, [2]]");
    }

    @Test
    void twoNamesThatALoadTellsApartStayApart() {
        commitAs("id STRING, Été STRING", upsert(), "a|1");
        commitAs("id STRING, été STRING, Été STRING", upsert(), "a|2|1");
        assertThat(read("Été", "été")).containsExactly("[1, 2]");
    }
}
