package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.testing.Warnings;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Meets errors as a user of SQL does, and then does what each says. */
class RemediesITCase extends SqlTestBase {
    private void define(String columns, String options) {
        sql(
                "CREATE TABLE t "
                        + columns
                        + " WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c'"
                        + options
                        + ")");
    }

    @ParameterizedTest
    @ValueSource(strings = {"upsert", "history"})
    void aKeyCanBeExtendedAndThenReplacedWithoutLosingARow(String write) {
        db.execute("CREATE TABLE src (id int, line int, c int); INSERT INTO src VALUES (1, 1, 1)");
        define("(id INT PRIMARY KEY NOT ENFORCED, line INT)", ", 'load.write' = '" + write + "'");
        load("t");
        db.execute("INSERT INTO src VALUES (2, 2, 2), (2, 3, 2)");
        assertRemedy(Remedy.EXTEND_KEY, null, () -> load("t"), "(id) = (2)");
        sql("ALTER TABLE t MODIFY PRIMARY KEY (id, line) NOT ENFORCED");
        load("t");

        db.execute("INSERT INTO src VALUES (NULL, 4, 3)");
        assertRemedy(Remedy.FILL_KEY, "id", () -> load("t"), "is NULL in 1");
        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE t MODIFY PRIMARY KEY (id) NOT ENFORCED"),
                "the same in two");
        sql("ALTER TABLE t MODIFY PRIMARY KEY (line) NOT ENFORCED");
        load("t");
        assertThat(sql("SELECT id, line FROM t"))
                .containsExactlyInAnyOrder("1|1", "2|2", "2|3", "null|4");
    }

    @Test
    void aStageGoesOnAfterAViewHasChangedTheTypeOfItsCursor() {
        db.execute("CREATE TABLE stored (id int, n int); INSERT INTO stored VALUES (1, 1)");
        sql("CREATE VIEW src AS SELECT id, n AS c FROM stored");
        define("(id INT PRIMARY KEY NOT ENFORCED)", "");
        load("t");
        db.execute("UPDATE stored SET id = 2");
        sql("ALTER VIEW src AS SELECT id, CAST(n AS STRING) AS c FROM stored");

        assertRemedy(Remedy.RESET_LOG, null, () -> load("t"), "its log has marks of type");
        sql("TRUNCATE TABLE t_inc");
        assertRefused(Kind.INVALID, () -> load("t"), "Set the cursor again with ALTER TABLE");
        sql("ALTER TABLE t SET ('load.cursor' = 'c')");
        load("t");
        assertThat(db.rows("SELECT id, increment_value FROM t ORDER BY id"))
                .containsExactly("1|null", "2|1");
    }

    @Test
    void aRemedyAndItsColumnSurviveTheJobThatMetThem() {
        db.execute("CREATE TABLE stored (id int, k text); INSERT INTO stored VALUES (1, NULL)");
        sql("CREATE VIEW src AS SELECT id AS c, MAP[k, 1] AS m FROM stored");
        define("", "");

        assertRemedy(
                Remedy.REPLACE_VALUE, "m", () -> load("t"), "The load of", "A map has a NULL key");
        sql("ALTER VIEW src AS SELECT id AS c, MAP[COALESCE(k, ''), 1] AS m FROM stored");
        assertThat(load("t").rowsInserted()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE TABLE t", "DELETE FROM t"})
    void aLoadIntoAnEmptiedTableWarnsAndNamesTheReset(String emptying) {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1)");
        define("(id INT PRIMARY KEY NOT ENFORCED)", "");
        load("t");
        sql(emptying);
        db.execute("INSERT INTO src VALUES (2, 2)");

        try (Warnings warnings = new Warnings()) {
            load("t");
            assertThat(warnings.take())
                    .singleElement()
                    .asString()
                    .contains("was emptied", "TRUNCATE TABLE " + schema + ".t_inc");
            sql(emptying + ";\nTRUNCATE TABLE t_inc");
            load("t");
            assertThat(warnings.take()).isEmpty();
        }
        assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
    }

    @Test
    void noStatementTakesANameOfOurs() {
        db.execute("CREATE TABLE src (id int, c int)");
        define("", "");
        assertRemedy(
                Remedy.RENAME_TABLE,
                null,
                () -> sql("CREATE VIEW u_increment_source AS SELECT 1 AS n"),
                "are kept for");
        assertRemedy(
                Remedy.RENAME_TABLE,
                null,
                () -> sql("ALTER TABLE src RENAME TO _workday_runs"),
                "are kept for");
        if (!db.isPostgres()) {
            assertRefused(Kind.INVALID, () -> sql("DROP TABLE T_INC"), "is an increment log");
            assertThatThrownBy(() -> sql("DROP TABLE _INCREMENTAL_TABLES"))
                    .hasMessageContaining("does not exist");
        }
    }
}
