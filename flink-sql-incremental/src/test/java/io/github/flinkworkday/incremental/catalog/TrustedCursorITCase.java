package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/** A fact or PIT with a cursor, over a table that no load fills. */
@Tag("thorough")
class TrustedCursorITCase extends SqlTestBase {
    private void define(String options) {
        db.execute(
                "CREATE TABLE src (id int, v int, c timestamp); INSERT INTO src VALUES (1, 1, '2020-03-01'), (2, 2, '2020-03-02'), (3, 3, '2020-03-03')");
        sql(
                "CREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c'"
                        + options
                        + ")");
        load("t");
    }

    private String wayAfter(String edit) {
        db.execute(edit);
        String way = load("t").way();
        assertThat(db.rows("SELECT id, v FROM t"))
                .as(edit)
                .containsExactlyInAnyOrderElementsOf(db.rows("SELECT id, v FROM src"));
        return way;
    }

    @Test
    void insertsAndUpdatesGoByTheCursorAndNoDeleteHidesAmongThem() {
        define(", 'load.key' = 'id'");

        assertThat(
                        wayAfter(
                                "UPDATE src SET v = 9, c = '2020-03-04' WHERE id = 1; INSERT INTO src VALUES (4, 4, '2020-03-05')"))
                .isEqualTo("cursor");
        assertThat(
                        wayAfter(
                                "DELETE FROM src WHERE id = 2; INSERT INTO src VALUES (5, 5, '2020-03-06')"))
                .contains("whole", "rows under the mark");
        assertThat(wayAfter("INSERT INTO src VALUES (6, 6, '2020-03-07')")).isEqualTo("cursor");
        assertThat(wayAfter("INSERT INTO src VALUES (7, 7, '2020-01-01')")).startsWith("whole");
        assertThat(wayAfter("DELETE FROM src WHERE id = 6")).startsWith("whole");
        assertThat(wayAfter("INSERT INTO src VALUES (8, 8, '2020-03-08')")).isEqualTo("cursor");
    }

    @Test
    void withoutAKeyNoRowIsLostOrDoubled() {
        define("");

        assertThat(wayAfter("INSERT INTO src VALUES (4, 4, '2020-03-04')")).isEqualTo("cursor");
        wayAfter("INSERT INTO src VALUES (4, 4, '2020-03-04'), (5, 5, '2020-03-04')");
        wayAfter("UPDATE src SET v = 9, c = '2020-03-05' WHERE id = 1");
        IncrementalLoads.of(flink).reset("t");
        assertRefused(Kind.INVALID, () -> load("t"), "would double them");
    }

    @Test
    void anAppendFindsLaterRowsWithTheMarksTimeOrIsRefused() {
        define(", 'load.write' = 'append'");

        assertThat(wayAfter("INSERT INTO src VALUES (3, 3, '2020-03-03'), (4, 4, '2020-03-03')"))
                .isEqualTo("cursor");
        assertThat(load("t").rowsInserted()).isZero();
        assertRefused(
                Kind.INVALID,
                () ->
                        sql(
                                "CREATE TABLE u (id INT) WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c', 'load.write' = 'append')"),
                "that it does not store",
                "'stage'");
    }

    @Test
    void aPitLosesAVersionThatIsDeleted() {
        db.execute(
                "CREATE TABLE hub (id int, c int); INSERT INTO hub VALUES (1, 1); CREATE TABLE sat (id int, d date, c int); INSERT INTO sat VALUES (1, '2020-01-01', 1), (1, '2020-02-01', 2)");
        sql(
                "CREATE TABLE t WITH ('load.kind' = 'business-pit', 'pit.hub' = 'hub', 'pit.key' = 'id', 'pit.satellites' = 'sat', 'pit.time' = 'd', 'load.cursor' = 'c')");
        load("t");
        db.execute("DELETE FROM sat WHERE c = 1");

        load("t");

        assertThat(db.rows("SELECT pit_time FROM t")).containsExactly("2020-02-01");
    }

    @Test
    void overAConnectorItMustSayThatRowsAreKept() {
        sql("CREATE TABLE remote (id INT) WITH ('connector' = 'counting')");

        assertRefused(
                Kind.INVALID,
                () ->
                        sql(
                                "CREATE TABLE t WITH ('load.kind' = 'fact', 'load.from' = 'remote', 'load.cursor' = 'id', 'load.key' = 'id')"),
                "rows that leave",
                "'load.protect'");
    }
}
