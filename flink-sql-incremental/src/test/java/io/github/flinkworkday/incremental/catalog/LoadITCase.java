package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.load.LoadResult;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.functions.ScalarFunction;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class LoadITCase extends SqlTestBase {
    private void define(String kind, String columns, String options) {
        sql(
                "CREATE TABLE t "
                        + columns
                        + " WITH ('load.kind' = '"
                        + kind
                        + "', 'load.from' = 'src', 'load.cursor' = 'c'"
                        + options
                        + ")");
    }

    private List<String> ids() {
        return db.rows("SELECT id FROM t ORDER BY id");
    }

    @Test
    void anEmptyFirstLoadSetsNoMarkAndLaterLoadsTakeWhatIsNew() {
        db.execute("CREATE TABLE src (id int, c bigint)");
        define("stage", "", "");
        assertThat(db.rows("SELECT * FROM t_inc")).isEmpty();

        assertThat(sql("CALL sys.run_load('t')"))
                .containsExactly(schema + ".t|0|0|0|0|0|null|null|cursor|null");
        db.execute("INSERT INTO src VALUES (1, 1), (2, 2)");
        assertThat(load("t").rowsInserted()).isEqualTo(2);
        db.execute("INSERT INTO src VALUES (3, 3)");
        assertThat(sql("CALL sys.run_all()"))
                .containsExactly(schema + ".t|1|1|0|0|0|2|3|cursor|null");
        assertThat(load("t").rowsRead()).isZero();

        assertThat(db.rows("SELECT id, increment_value FROM t ORDER BY id"))
                .containsExactly("1|1", "2|2", "3|3");
        assertThat(db.rows("SELECT increment_value, rows_read FROM t_inc ORDER BY id"))
                .containsExactly("null|0", "2|2", "3|1", "3|0");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "decimal(38,10) | -1234567890123456789012345678.0000000002 | -1234567890123456789012345678.0000000001",
                "timestamp | '2026-03-08 02:30:00.000001' | '2026-03-08 02:30:00.000002'",
                "timestamptz | '2026-11-01 08:30:00.000001+00' | '2026-11-01 09:30:00.000001+00'",
                "text | 'Z''s é ' | 'a😀'"
            })
    void aCursorTellsItsClosestValuesApart(String type, String first, String second) {
        db.execute(
                "CREATE TABLE src (id int, c "
                        + type
                        + "); INSERT INTO src VALUES (1, "
                        + first
                        + ")");
        define("fact", "(id INT)", "");
        sql(
                "CREATE VIEW through_flink AS SELECT * FROM src;\nALTER TABLE t SET ('load.from' = 'through_flink')");
        load("t");
        db.execute("INSERT INTO src VALUES (2, " + second + ")");

        assertThat(load("t").rowsRead()).isOne();
        assertThat(ids()).containsExactly("1", "2");
        assertThat(
                        db.rows(
                                "SELECT s.id FROM t_inc i JOIN src s ON s.c = i.increment_value ORDER BY i.id"))
                .containsExactly("1", "2");
    }

    @Test
    void aDateCursorReadsItsLastDayAgainAndALookbackMore() {
        db.execute("CREATE TABLE src (id int, c date); INSERT INTO src VALUES (1, '2026-03-09')");
        define("stage", "(id INT PRIMARY KEY NOT ENFORCED)", "");
        load("t");
        db.execute(
                "INSERT INTO src VALUES (2, '2026-03-09'), (3, '2026-03-07'), (4, '2026-03-05')");
        load("t");
        assertThat(ids()).containsExactly("1", "2");

        sql("ALTER TABLE t SET ('load.lookback' = '3 DAYS')");
        load("t");
        assertThat(ids()).containsExactly("1", "2", "3");
        assertThat(mark("t")).isEqualTo("2026-03-09");
    }

    @ParameterizedTest
    @ValueSource(strings = {"stage", "fact"})
    void aNullCursorStopsAlsoALaterLoadUnlessItIsSkippedOrLoaded(String kind) {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (2, NULL), (3, 3)");
        define(kind, "(id INT PRIMARY KEY NOT ENFORCED)", "");
        db.execute("INSERT INTO t_inc (increment_value) VALUES (1)");

        assertRefused(Kind.INVALID, () -> load("t"), "'c' is NULL in 1", "load.on-null");
        assertThat(ids()).isEmpty();
        sql("ALTER TABLE t SET ('load.on-null' = 'skip')");
        load("t");
        assertThat(ids()).containsExactly("3");
        sql("ALTER TABLE t SET ('load.on-null' = 'Load')");
        load("t");
        assertThat(ids()).containsExactly("2", "3");
        assertThat(mark("t")).isEqualTo("3");
    }

    @Test
    void dataflowsHaveTheirOwnMarksAndTheIncrementSourceShowsThem() {
        db.execute(
                "CREATE TABLE web_sales (id int, amount int, order_no int); CREATE TABLE shop_sales (id bigint, amount decimal(20, 2), receipt_no bigint);"
                        + "INSERT INTO web_sales VALUES (1, 1, 100); INSERT INTO shop_sales VALUES (2, 1, 5)");
        sql(example("dataflows"));
        assertThat(db.rows("SELECT dataflow, dataflow_set, increment_value FROM fact_sales_inc"))
                .containsExactlyInAnyOrder("sales|web|null", "sales|shop|null");
        load("fact_sales");
        db.execute("INSERT INTO shop_sales VALUES (3, 1, 6), (4, 1, 7)");

        assertThat(sql("SELECT * FROM fact_sales_increment_source"))
                .containsExactlyInAnyOrder("sales|web|100|null|0|0", "sales|shop|5|7|2|0");
        assertThat(load("fact_sales").marksAfter())
                .isEqualTo(Map.of("sales.web", 100L, "sales.shop", 7L));
        assertThat(db.rows("SELECT id FROM fact_sales ORDER BY id"))
                .containsExactly("1", "2", "3", "4");

        db.execute("INSERT INTO shop_sales VALUES (5, 100000000000000000, 8)");
        assertRefused(Kind.FAILED, () -> load("fact_sales"), "refused");
    }

    @Test
    void aChangeOnEitherSideOfAJoinRevisesTheFact() {
        db.execute(
                "CREATE TABLE orders (id int, customer int, ts int); CREATE TABLE customers (id int, name text, ts int); INSERT INTO orders VALUES (1, 7, 1)");
        sql(
                """
            CREATE VIEW sales AS SELECT o.id, c.name, o.ts AS order_ts, c.ts AS customer_ts FROM orders o LEFT JOIN customers c ON o.customer = c.id;
            CREATE TABLE fact_sales (id INT PRIMARY KEY NOT ENFORCED, name STRING) WITH ('load.kind' = 'fact', 'load.from' = 'sales', 'load.on-null' = 'skip',
              'dataflow.sales.orders.cursor' = 'order_ts', 'dataflow.sales.customers.cursor' = 'customer_ts');""");
        load("fact_sales");
        assertThat(db.rows("SELECT id, name FROM fact_sales")).containsExactly("1|null");

        db.execute("INSERT INTO customers VALUES (7, 'Customer 7', 1)");
        assertThat(load("fact_sales").rowsUpdated()).isOne();
        assertThat(db.rows("SELECT id, name FROM fact_sales")).containsExactly("1|Customer 7");

        db.execute("UPDATE customers SET name = 'Corrected', ts = 2");
        load("fact_sales");
        assertThat(db.rows("SELECT id, name FROM fact_sales")).containsExactly("1|Corrected");
        assertAFullRefreshChangesNothing("fact_sales");
    }

    private void assertAFullRefreshChangesNothing(String table) {
        LoadResult full = IncrementalLoads.of(flink).fullRefresh(table);
        assertThat(List.of(full.rowsInserted(), full.rowsUpdated(), full.rowsDeleted()))
                .containsOnly(0L);
    }

    @Test
    void eachSatelliteHasItsOwnMark() {
        db.execute(
                """
            CREATE TABLE hub (k text, ts date); CREATE TABLE s1 (k text, ts date); CREATE TABLE s2 (k text, ts date); CREATE TABLE s3 (k text, ts date);
            INSERT INTO hub VALUES ('K', '2026-03-01'), ('L', '2026-03-01');
            INSERT INTO s1 VALUES ('K', '2026-03-01'), ('K', '2026-03-10'), ('L', '2026-03-02');
            INSERT INTO s2 VALUES ('K', '2026-03-05')""");
        sql(
                "CREATE TABLE t WITH ('load.kind' = 'pit', 'pit.hub' = 'hub', 'pit.key' = 'k', 'pit.satellites' = 's1;s2', 'pit.time' = 'ts', 'load.cursor' = 'ts', 'load.inclusive' = 'false')");
        load("t");
        db.execute("INSERT INTO s2 VALUES ('K', '2026-03-07')");
        sql("ALTER TABLE t SET ('pit.satellites' = 's1; s2, s3')");

        assertThat(load("t"))
                .hasToString(schema + ".t: read 4, inserted 1, updated 1, unchanged 2, deleted 0");
        assertThat(db.rows("SELECT k, pit_time, s1_time, s2_time, s3_time FROM t ORDER BY 1, 2"))
                .containsExactly(
                        "K|2026-03-01|2026-03-01|1900-01-01|1900-01-01",
                        "K|2026-03-05|2026-03-01|2026-03-05|1900-01-01",
                        "K|2026-03-07|2026-03-01|2026-03-07|1900-01-01",
                        "K|2026-03-10|2026-03-10|2026-03-07|1900-01-01",
                        "L|2026-03-02|2026-03-02|1900-01-01|1900-01-01");
        assertAFullRefreshChangesNothing("t");
    }

    @Test
    void aVaultCarriesACorrectionAndADeleteToTheFact() {
        db.execute(
                "CREATE TABLE workers (id int, pay int, gone boolean, change_no int); INSERT INTO workers VALUES (1, 10, false, 1), (2, 20, false, 2)");
        sql(example("vault"));
        assertThat(IncrementalLoads.of(flink).runAll())
                .extracting(result -> result.table().split("\\.")[1])
                .containsExactly("stage", "hub", "sat", "pit", "fact");
        db.execute(
                "UPDATE workers SET pay = 11, change_no = 3 WHERE id = 1; UPDATE workers SET gone = true, change_no = 4 WHERE id = 2");
        flink = environment("under_another_name");
        IncrementalLoads.of(flink).runAll();

        assertThat(db.rows("SELECT id, pay FROM fact")).containsExactly("1|11");
        assertThat(db.rows("SELECT id, pay FROM sat ORDER BY id, \"__START_AT\""))
                .containsExactly("1|10", "1|11", "2|20", "2|20");
    }

    @Test
    void aTableWithoutAKeyRefusesToGoBackButMayBeRefreshed() {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1), (2, 2)");
        define("stage", "(id INT)", "");
        load("t");

        IncrementalLoads.of(flink).rewind("t", "1");
        assertRefused(Kind.INVALID, () -> load("t"), "again from 1", "load.allow-repeats");
        sql("TRUNCATE TABLE t_inc");
        assertRefused(Kind.INVALID, () -> load("t"), "from the start");
        db.execute("UPDATE src SET id = 5 WHERE id = 1");
        assertThat(sql("CALL sys.run_load(table_name => 't', full_refresh => true)"))
                .containsExactly(schema + ".t|2|1|0|1|1|null|2|full refresh|null");
        assertThat(ids()).containsExactly("2", "5");
    }

    @Test
    void theLogIsAnOrdinaryTableInFlinkSql() {
        db.execute(
                "CREATE TABLE src (id int, c date); INSERT INTO src VALUES (1, '2026-03-01'), (2, '2026-03-05'), (3, '2026-03-10')");
        define("stage", "(id INT PRIMARY KEY NOT ENFORCED)", ", 'load.inclusive' = 'false'");
        sql(
                "CREATE TABLE other WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c')");
        sql("CALL sys.run_all()");

        sql("INSERT INTO t_inc (increment_value) VALUES (DATE '2026-03-01')");
        assertThat(load("t"))
                .hasToString(schema + ".t: read 2, inserted 0, updated 0, unchanged 2, deleted 0");
        assertThat(ids()).containsExactly("1", "2", "3");
        assertThat(db.rows("SELECT increment_value FROM other_inc")).containsExactly("2026-03-10");
        sql(
                """
            DELETE FROM t_inc WHERE id = 3;
            UPDATE t_inc SET increment_value = DATE '2026-03-05' WHERE origin = 'override';
            DELETE FROM t_inc WHERE MOD(id, 2) = 1;""");
        assertThat(sql("SELECT id, increment_value, origin, loaded_at IS NOT NULL FROM t_inc"))
                .containsExactly("2|2026-03-05|override|true");
        assertThatThrownBy(() -> sql("INSERT INTO t_inc (increment_value) VALUES (42)"))
                .hasMessageContaining("increment_value");
    }

    @Test
    void aFailedLoadHoldsUpOnlyThoseThatReadIt() {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, NULL), (2, 2)");
        define("stage", "", "");
        sql(
                """
            CREATE TABLE behind WITH ('load.kind' = 'stage', 'load.from' = 't', 'load.cursor' = '_loaded_at');
            CREATE TABLE unaffected WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'id');""");

        assertRefused(
                Kind.INVALID,
                () -> sql("CALL sys.run_all()"),
                "is NULL",
                "Loaded 1 of 3",
                schema + ".behind");
        assertThat(db.rows("SELECT count(*) FROM unaffected")).containsExactly("2");
    }

    @Test
    void aDataflowAddedToAStageIgnoresEarlierOverrides() {
        db.execute(
                "CREATE TABLE src (id int, c int); CREATE TABLE shop (id int, c int); INSERT INTO src VALUES (1, 1), (9, 9); INSERT INTO shop VALUES (2, 2)");
        define("stage", "(id INT)", ", 'dataflow.web.from' = 'src'");
        db.execute("INSERT INTO t_inc (increment_value) VALUES (5)");
        sql("ALTER TABLE t SET ('dataflow.shop.from' = 'shop')");

        load("t");

        assertThat(ids()).containsExactly("2", "9");
    }

    @Test
    void aDoubleColumnTakesOnlyWhatItHoldsExactly() {
        db.execute(
                "CREATE TABLE src (c int, big bigint, cents decimal(4, 2), wide decimal(16, 0), id decimal(15, 0)); INSERT INTO src (c, id) VALUES (1, 999999999999999)");
        for (String column : List.of("big", "cents", "wide")) {
            assertRefused(
                    Kind.INVALID,
                    () -> define("fact", "(" + column + " DOUBLE)", ""),
                    "cannot hold every value");
        }

        define("fact", "(c DOUBLE, id DOUBLE)", "");
        load("t");

        assertThat(db.rows("SELECT CAST(c AS int), CAST(id AS bigint) FROM t"))
                .containsExactly("1|999999999999999");
    }

    @Test
    void neitherAnAlteredLoadNorDeletedLogRowsLetATableWithoutAKeyDouble() {
        db.execute(
                "CREATE TABLE src (id int, c int); CREATE TABLE shop (id int, c int); INSERT INTO src VALUES (1, 10); INSERT INTO shop VALUES (2, 20)");
        define(
                "fact",
                "(id INT)",
                ", 'load.write' = 'append', 'dataflow.web.from' = 'src', 'dataflow.shop.from' = 'shop'");
        load("t");
        db.execute("INSERT INTO src VALUES (3, 30)");
        load("t");

        sql("ALTER TABLE t SET ('dataflow.web.cursor' = 'c + 0')");
        db.execute("DELETE FROM t_inc WHERE increment_value = 30");
        assertRefused(Kind.INVALID, () -> load("t"), "(the cursor of web.default)");
        db.execute("INSERT INTO t_inc (dataflow, increment_value) VALUES ('shop', 20)");
        assertRefused(Kind.INVALID, () -> load("t"), "again from 10", "ended at 30");
        db.execute("DELETE FROM t_inc WHERE dataflow = 'web'");
        assertRefused(Kind.INVALID, () -> load("t"), "src from the start");

        sql(
                "ALTER TABLE t SET ('dataflow.online.from' = 'src');\nALTER TABLE t RESET ('dataflow.web.from', 'dataflow.web.cursor')");
        assertRefused(Kind.INVALID, () -> load("t"), "src from the start");

        sql(
                "ALTER TABLE t RESET ('load.from', 'dataflow.online.from');\nALTER TABLE t SET ('dataflow.site.from' = 'src')");
        assertRefused(Kind.INVALID, () -> load("t"), "src from the start");
        assertThat(ids()).containsExactly("1", "2", "3");
    }

    @Test
    void aDataflowThatReturnsDoesNotRepeatWhatAnotherLoadedMeanwhile() {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 10)");
        define("fact", "(id INT)", "");
        load("t");
        sql("ALTER TABLE t SET ('dataflow.b.from' = 'src')");
        db.execute(
                "INSERT INTO t_inc (dataflow, increment_value) VALUES ('b', 10); INSERT INTO src VALUES (2, 20)");
        load("t");

        sql("ALTER TABLE t RESET ('dataflow.b.from')");

        assertRefused(Kind.INVALID, () -> load("t"), "again from 10", "ended at 20");
    }

    @Test
    void aTableWithoutAKeyIsStillGuardedWhenItsCursorNarrows() {
        db.execute("CREATE TABLE src (id int, c decimal(20,2)); INSERT INTO src VALUES (1, 30)");
        define("fact", "(id INT)", ", 'load.write' = 'append'");
        load("t");

        sql("ALTER TABLE t SET ('load.cursor' = 'CAST(c AS INT)')");
        db.execute("INSERT INTO t_inc (increment_value) VALUES (10)");

        assertRefused(Kind.INVALID, () -> load("t"), "would double them");
    }

    @Test
    void aSourceThatNoDataflowWouldReadIsRefused() {
        db.execute("CREATE TABLE src (id int, c int); CREATE TABLE shop (id int, c int)");
        define("fact", "(id INT PRIMARY KEY NOT ENFORCED)", "");

        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE t SET ('dataflow.shop.from' = 'shop')"),
                "which 'load.from' names");
        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE t SET ('load.from' = 'dw." + schema + ".src')"),
                "as name or schema.name");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "format_version = 2",
                "record = replace(record, 'load.inclusive', 'load.novel')"
            })
    void aLoadOfANewerReleaseHoldsUpNoOther(String change) {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1)");
        sql(
                "CREATE TABLE newer WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c', 'load.inclusive' = 'false')");
        db.execute("UPDATE _incremental_tables SET " + change);
        define("fact", "(id INT)", "");

        assertRefused(Kind.INVALID, () -> sql("CALL sys.run_all()"), "newer", "Loaded 1 of 2");
        assertThat(ids()).containsExactly("1");
    }

    @Test
    void aTimestampFinerThanItsColumnIsRefusedUntilThatIsWidened() {
        sql("CREATE TABLE src (c TIMESTAMP(3))");
        db.execute("INSERT INTO src VALUES ('2026-03-05 10:00:00.123456')");
        assertRefused(Kind.INVALID, () -> sql("SELECT c FROM src"), "finer than");

        sql("ALTER TABLE src MODIFY c TIMESTAMP(6)");
        assertThat(sql("SELECT c FROM src")).containsExactly("2026-03-05T10:00:00.123456");
    }

    @Test
    void aChangeOfLetterCaseIsAChangeWhateverTheCollation() {
        if (db.isPostgres()) {
            db.execute(
                    "CREATE COLLATION nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
        }
        db.execute(
                "CREATE TABLE src (id int, name text, c int); INSERT INTO src VALUES (1, 'Smith', 1);"
                        + "CREATE TABLE t (id int, name text COLLATE nocase); INSERT INTO t VALUES (1, 'smith')");
        sql(
                "ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED;\nALTER TABLE t SET ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c')");

        assertThat(load("t").rowsUpdated()).isEqualTo(1);
        assertThat(sql("SELECT id FROM t WHERE name = 'smith'")).isEmpty();
        assertThat(sql("SELECT id FROM t WHERE name <> 'smith'")).containsExactly("1");
    }

    @Test
    void aTableWithoutAKeyGoesOnFromAMarkThatWasAllowedBack() {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1), (2, 9999)");
        define("fact", "(id INT)", "");
        load("t");

        db.execute(
                "UPDATE src SET c = 2 WHERE id = 2; INSERT INTO t_inc (increment_value) VALUES (2)");
        sql("ALTER TABLE t SET ('load.allow-repeats' = 'true')");
        load("t");
        sql("ALTER TABLE t RESET ('load.allow-repeats')");
        db.execute("INSERT INTO src VALUES (3, 3)");
        load("t");

        assertThat(ids()).containsExactly("1", "2", "3");
    }

    @Test
    void aTextCursorAndKeyIgnoreTheirColumnsCollation() {
        String text = db.isPostgres() ? "text COLLATE \"und-x-icu\"" : "text COLLATE NOCASE";
        db.execute(
                "CREATE TABLE src (id %1$s, c %1$s); CREATE TABLE t (id %1$s); INSERT INTO src VALUES ('B', 'A'), ('a', 'B')"
                        .formatted(text));
        sql(
                "ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED;\nALTER TABLE t SET ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c')");
        load("t");

        db.execute("UPDATE src SET c = 'a'");

        assertThat(load("t").rowsUpdated()).isEqualTo(2);
        assertThat(ids()).containsExactlyInAnyOrder("a", "B");
    }

    @Test
    void theGreatestSequenceWinsWithinALoadAndAcrossLoads() {
        db.execute(
                "CREATE TABLE src (id int, v int, c int); INSERT INTO src VALUES (1, 7, 1), (1, 5, 2), (2, 1, 3)");
        define("fact", "(id INT PRIMARY KEY NOT ENFORCED, v INT)", ", 'load.sequence-by' = 'v'");
        load("t");
        db.execute("INSERT INTO src VALUES (1, 6, 4), (2, 2, 5)");

        load("t");

        assertThat(db.rows("SELECT id, v FROM t ORDER BY id")).containsExactly("1|7", "2|2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"upsert", "history"})
    void aKeyCanBeExtendedAndThenReplacedWithoutLosingARow(String write) {
        db.execute("CREATE TABLE src (id int, line int, c int); INSERT INTO src VALUES (1, 1, 1)");
        define(
                "stage",
                "(id INT PRIMARY KEY NOT ENFORCED, line INT)",
                ", 'load.write' = '" + write + "'");
        load("t");
        db.execute("INSERT INTO src VALUES (2, 2, 2), (2, 3, 2)");
        assertRemedy(Remedy.EXTEND_KEY, null, () -> load("t"), "(id) = (2)");
        sql("ALTER TABLE t MODIFY PRIMARY KEY (id, line) NOT ENFORCED");
        IncrementalLoads.of(flink).rewind("t", "1");
        load("t");

        db.execute("INSERT INTO src VALUES (NULL, 4, 3)");
        assertRemedy(Remedy.FILL_KEY, "id", () -> load("t"), "is NULL in 1");
        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE t MODIFY PRIMARY KEY (id) NOT ENFORCED"),
                "the same in two");
        sql("ALTER TABLE t MODIFY PRIMARY KEY (line) NOT ENFORCED");
        IncrementalLoads.of(flink).rewind("t", "2");
        load("t");
        assertThat(sql("SELECT id, line FROM t"))
                .containsExactlyInAnyOrder("1|1", "2|2", "2|3", "null|4");
    }

    @Test
    void aStageGoesOnAfterAViewHasChangedTheTypeOfItsCursor() {
        db.execute("CREATE TABLE stored (id int, n int); INSERT INTO stored VALUES (1, 1)");
        sql("CREATE VIEW src AS SELECT id, n AS c FROM stored");
        define("stage", "(id INT PRIMARY KEY NOT ENFORCED)", "");
        load("t");
        db.execute("UPDATE stored SET id = 2");
        sql("ALTER VIEW src AS SELECT id, CAST(n AS STRING) AS c FROM stored");

        assertRefused(Kind.INVALID, () -> load("t"), "The logic of");
        IncrementalLoads.of(flink).rewind("t", "1");
        assertRemedy(Remedy.RESET_LOG, null, () -> load("t"), "its log has marks of type");
        sql("TRUNCATE TABLE t_inc");
        assertRefused(Kind.INVALID, () -> load("t"), "Set the cursor again with ALTER TABLE");
        sql("ALTER TABLE t SET ('load.cursor' = 'c')");
        load("t");
        assertThat(db.rows("SELECT id, increment_value FROM t ORDER BY id"))
                .containsExactly("1|null", "2|1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRUNCATE TABLE t", "DELETE FROM t"})
    void anEmptiedTableIsFilledAgain(String emptying) {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1)");
        define("stage", "(id INT PRIMARY KEY NOT ENFORCED)", "");
        load("t");
        sql(emptying);
        db.execute("INSERT INTO src VALUES (2, 2)");

        assertThat(load("t").way()).endsWith("was emptied");
        assertThat(db.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
    }

    @Test
    void anOverrideForNobodyStopsTheLoadAndIsNamed() {
        db.execute("CREATE TABLE src (id int, c int); INSERT INTO src VALUES (1, 1), (2, 2)");
        sql(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = 'fact', 'load.cursor' = 'c', 'dataflow.a.from' = 'src', 'dataflow.old.from' = 'src');\nALTER TABLE t RESET ('dataflow.old.from')");
        load("t");
        try (Session session = db.warehouse().connect()) {
            assertRefused(
                    Kind.INVALID,
                    () ->
                            IncrementLog.require(session, TableName.of(schema, "t"))
                                    .overrides()
                                    .reset("old"),
                    "no dataflow 'old'");
        }

        db.execute("INSERT INTO t_inc (id, dataflow, increment_value) VALUES (50, 'A', 1)");
        assertRefused(Kind.INVALID, () -> load("t"), "the id 50", "'A'", "a.default");
        db.execute("UPDATE t_inc SET dataflow = 'a', dataflow_set = '' WHERE id = 50");
        assertRefused(Kind.INVALID, () -> load("t"), "the id 50", "the set ''");
        sql("UPDATE t_inc SET dataflow_set = 'default' WHERE id = 50");
        assertThat(load("t").rowsRead()).isOne();
    }

    @Test
    void aRemedyAndItsColumnSurviveTheJobThatMetThem() {
        db.execute("CREATE TABLE stored (id int, k text); INSERT INTO stored VALUES (1, NULL)");
        sql("CREATE VIEW src AS SELECT id AS c, MAP[k, 1] AS m FROM stored");
        define("stage", "", "");

        assertRemedy(
                Remedy.REPLACE_VALUE, "m", () -> load("t"), "The load of", "A map has a NULL key");
        sql("ALTER VIEW src AS SELECT id AS c, MAP[COALESCE(k, ''), 1] AS m FROM stored");
        assertThat(load("t").rowsInserted()).isOne();
    }

    /** Text as a careless connector makes it. */
    public static final class Halved extends ScalarFunction {
        public String eval(String text) {
            return text + "😀".charAt(0);
        }
    }

    @Test
    void halfACharacterStopsALoad() {
        db.execute("CREATE TABLE stored (id int, k text); INSERT INTO stored VALUES (7, 'k')");
        sql(
"""
CREATE FUNCTION halved AS '%s';
CREATE VIEW src AS SELECT id, halved(k) AS v FROM stored;
CREATE TABLE t WITH ('load.kind' = 'stage', 'load.cursor' = 'id', 'load.from' = 'src');"""
                        .formatted(Halved.class.getName()));

        assertRemedy(Remedy.REPLACE_VALUE, "v", () -> load("t"), "half a character");
        assertThat(db.rows("SELECT * FROM t")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'pit.satellites' = 'sat'", "'pit.satellites' = 'seen'"})
    void aPitPointsAtNoVersionOnceTheLastHasEnded(String options) {
        db.execute(
                "CREATE TABLE src (id text, pay int, gone boolean, c int); INSERT INTO src VALUES ('E', 1, false, 1)");
        sql(
"""
CREATE TABLE sat (id STRING PRIMARY KEY NOT ENFORCED, pay INT) WITH ('load.kind' = 'fact', 'load.from' = 'src', 'load.cursor' = 'c', 'load.write' = 'history', 'load.delete-when' = 'gone');
CREATE VIEW hub AS SELECT id, __START_AT FROM sat;
CREATE VIEW seen AS SELECT id, __START_AT, __END_AT FROM sat;
CREATE TABLE pit WITH ('load.kind' = 'pit', 'pit.hub' = 'hub', 'pit.key' = 'id', 'pit.time' = '__START_AT', %s);
CALL sys.run_all();"""
                        .formatted(options));
        String pointed =
                "SELECT s.pay, extract(year FROM p.%1$s_time) = 1900 FROM pit p LEFT JOIN sat s ON s.\"__START_AT\" = p.%1$s_time ORDER BY pit_time"
                        .formatted(options.contains("seen") ? "seen" : "sat");

        db.execute("UPDATE src SET pay = 2, c = 2");
        load("sat");
        db.execute("UPDATE src SET gone = true, c = 3");
        load("sat");
        load("pit");
        assertThat(db.rows(pointed)).containsExactly("1|false", "2|false", "null|true");
        assertThat(db.rows("SELECT (SELECT max(pit_time) FROM pit) = max(\"__END_AT\") FROM sat"))
                .containsExactly("true");

        db.execute("UPDATE src SET gone = false, c = 4");
        load("sat");
        assertThat(load("pit").rowsInserted()).isOne();
        assertThat(IncrementalLoads.of(flink).fullRefresh("pit").rowsUnchanged()).isEqualTo(4);
        assertThat(db.rows(pointed)).containsExactly("1|false", "2|false", "null|true", "2|false");
    }
}
