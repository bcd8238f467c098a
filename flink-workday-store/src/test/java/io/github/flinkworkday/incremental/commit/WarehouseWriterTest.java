package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.types.logical.DateType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

class WarehouseWriterTest extends CommitTestBase {
    @Test
    void aLoadNeverLowersTheMarkAndAPersonMay() {
        commit(upTo(9));
        commit(upTo(3));
        commit(upsert());
        assertThat(mark()).isEqualTo(day(9));

        db.execute("INSERT INTO t_inc (increment_value) VALUES (DATE '2026-03-02')");
        assertThat(mark()).isEqualTo(day(2));
        db.execute("INSERT INTO t_inc (id, increment_value) VALUES (1000, DATE '2026-03-01')");
        commit(upTo(4));
        assertThat(mark()).isEqualTo(day(4));
        db.execute("TRUNCATE t_inc");
        assertThat(mark()).isNull();
    }

    @Test
    void rewindAndResetSteerOneDataflowOrAll() {
        Dataflow web = new Dataflow("sales", "web");
        Dataflow shop = new Dataflow("sales", "shop");
        commit(
                new Bookmark(
                        "load",
                        new DateType(),
                        List.of(
                                new Advance(web, null, null, day(8)),
                                new Advance(shop, null, null, day(9))),
                        false,
                        Map.of()));

        try (Session session = db.warehouse().connect()) {
            IncrementLog log = IncrementLog.require(session, table());
            log.overrides().rewind("sales.web", " 2026-03-01", ZoneOffset.UTC);
            assertThat(List.of(log.marks().of(web), log.marks().of(shop)))
                    .containsExactly(day(1), day(9));
            assertRefused(
                    Kind.INVALID,
                    () -> log.overrides().rewind(null, "yesterday", ZoneOffset.UTC),
                    "'yesterday'",
                    "DATE");
            assertRefused(
                    Kind.INVALID, () -> log.overrides().reset("sale"), "sales.shop, sales.web");
            log.overrides().reset("sales");
            assertThat(log.marks().of(shop)).isNull();
            assertThat(log.entries(3))
                    .extracting(entry -> entry.get("origin"))
                    .containsExactly("load", "rewind", "reset");
            assertThat(IncrementLog.tables(session)).contains(table());
        }
    }

    @Test
    void anOverrideMadeDuringALoadIsNotBuried() {
        commit(upTo(5), "a|5|1");
        try (WarehouseWriter load = begin();
                StagedRows staged = fill(load.session(), COLUMNS, "b|9|1")) {
            db.execute("INSERT INTO t_inc (increment_value) VALUES (DATE '2026-03-01')");
            assertRefused(
                    Kind.BUSY, () -> load.commit(staged, upsert().build(), upTo(9)), "edited");
        }

        assertThat(mark()).isEqualTo(day(1));
        assertThat(stored()).containsExactly("a|5|1");
    }

    @Test
    void ofTwoLoadsAtOnceOneIsRefusedAndOtherTablesGoOn() {
        commit(upTo(1));
        try (WarehouseWriter first = begin();
                StagedRows staged = fill(first.session(), COLUMNS, "a|9|1")) {
            assertRefused(Kind.BUSY, this::begin, "Another load of " + table());
            try (WarehouseWriter other =
                            WarehouseWriter.begin(db.warehouse(), table().sibling("other"), CLOCK);
                    StagedRows rows = fill(other.session(), COLUMNS)) {
                other.commit(rows, upsert().build(), upTo(20));
            }
            first.commit(staged, upsert().build(), upTo(9));
        }
        commit(upTo(8), "a|9|1");

        assertThat(mark()).isEqualTo(day(9));
        assertThat(stored()).containsExactly("a|9|1");
        assertThat(db.rows("SELECT increment_value FROM other_inc")).containsExactly("2026-03-20");
    }

    @Test
    void theMarkStaysWhenTheTableRefusesARow() {
        db.execute("CREATE TABLE t (id text PRIMARY KEY, d date, v int CHECK (v < 9))");
        commit(upTo(1));

        assertRefused(Kind.FAILED, () -> commit(upTo(9), "a|5|1", "b|9|9"), "constraint");
        assertThat(mark()).isEqualTo(day(1));
        assertThat(stored()).isEmpty();

        commit(upTo(9), "a|5|1", "b|9|2");
        assertThat(stored()).containsExactly("a|5|1", "b|9|2");
        assertThat(mark()).isEqualTo(day(9));
    }

    @Test
    void theMarkOfATableElsewhereMovesOnlyAfterItsWriteHasSucceeded() {
        commit(upTo(1));
        try (WarehouseWriter load = begin();
                StagedRows staged = fill(load.session(), COLUMNS, "a|5|1", "b|9|1")) {
            Runnable failing =
                    () -> {
                        throw IncrementalLoadException.invalid("The lake refused b.");
                    };
            assertRefused(
                    Kind.INVALID,
                    () -> load.commitElsewhere(staged, upsert().build(), upTo(9), failing),
                    "refused b");

            // What a process that died after the write would leave.
            List<String> marksAtWrite = new ArrayList<>();
            load.commitElsewhere(
                    staged,
                    upsert().build(),
                    upTo(9),
                    () -> marksAtWrite.addAll(db.rows("SELECT increment_value FROM t_inc")));
            assertThat(marksAtWrite).containsExactly("2026-03-01");
        }
        assertThat(mark()).isEqualTo(day(9));
    }

    @Test
    void theNextLoadClearsADeadOnesScratchTable() {
        try (WarehouseWriter dead = begin()) {
            fill(dead.session(), COLUMNS, "a|1|1");
        }
        db.execute("CREATE TABLE _incremental_writers_of_a_job_that_outlived_its_load (n int)");
        assertThat(db.tables(schema)).hasSize(2);

        begin().close();
        assertThat(db.tables(schema)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "CREATE TABLE t (id text PRIMARY KEY, d date, v int, _loaded_at timestamptz)"
            })
    void theLogOfADroppedTableIsNotBelieved(String afterwards) {
        commit(bookmark(new DateType(), day(9), Map.of("report", "it's A")), "a|9|1");
        try (WarehouseWriter load = begin()) {
            assertThat(load.state().properties()).containsExactly(Map.entry("report", "it's A"));
        }
        db.execute("DROP TABLE t");
        db.execute(afterwards);

        try (WarehouseWriter load = begin()) {
            assertThat(load.state().properties()).isEmpty();
            assertThat(IncrementLog.tables(load.session())).doesNotContain(table());
        }
        commit(upTo(2), "b|2|1");
        assertThat(mark()).isEqualTo(day(2));
        assertThat(db.rows("SELECT count(*) FROM t_inc")).containsExactly("1");
    }

    @Test
    void aViewATakenLogNameAndANewerFormatAreRefused() {
        db.execute("CREATE VIEW t AS SELECT 1 AS id");
        assertRefused(Kind.INVALID, this::begin, "is a view");
        db.execute("DROP VIEW t");

        db.execute("CREATE TABLE t_inc (mine int)");
        assertRefused(Kind.INVALID, () -> commit(upsert()), "another table has it");
        db.execute("DROP TABLE t_inc");

        commit(upsert());
        db.execute("UPDATE _incremental_tables SET format_version = 2");
        assertRefused(Kind.INVALID, this::begin, table().toString(), "version 2");
    }

    @Test
    void awkwardNamesWorkAndALongOneIsNeverCut() {
        TableName awkward = TableName.of(schema + " O'dd\".", "Select \"it's\" {?}");
        try (WarehouseWriter load = WarehouseWriter.begin(db.warehouse(), awkward, CLOCK)) {
            for (int day = 1; day <= 2; day++) {
                try (StagedRows staged =
                        fill(load.session(), "`Order` STRING, `a\"b 'c'` INT", "x\\'|" + day)) {
                    load.commit(
                            staged, Merge.of(WriteMode.HISTORY, List.of("Order")).build(), NO_MARK);
                }
            }
        }
        assertThat(
                        db.rows(
                                "SELECT \"Order\", \"a\"\"b 'c'\" FROM \""
                                        + schema
                                        + " O'dd\"\".\".\"Select \"\"it's\"\" {?}\" ORDER BY 2"))
                .containsExactly("x\\'|1", "x\\'|2");

        String column = "é".repeat(32);
        if (db.isPostgres()) {
            assertRefused(
                    Kind.INVALID,
                    () -> commitAs("id STRING, `" + column + "` INT", upsert()),
                    column,
                    "63");
            assertRefused(
                    Kind.INVALID,
                    () ->
                            WarehouseWriter.begin(
                                    db.warehouse(), table().sibling("x".repeat(60)), CLOCK),
                    "_inc",
                    "63");
        } else {
            commitAs("id STRING, `" + column + "` INT", upsert(), "a|1");
            assertThat(db.rows("SELECT \"" + column + "\" FROM t")).containsExactly("1");
        }
    }
}
