package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.testing.Cluster;
import io.github.flinkworkday.incremental.testing.CountingConnector;

import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.functions.ScalarFunction;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

class DefinitionITCase extends SqlTestBase {
    private static final String STAGE =
            "'load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c'";
    private static final String KEYED = "(id INT PRIMARY KEY NOT ENFORCED)";

    /** For a cursor that only a kept function can compute. */
    public static final class Doubled extends ScalarFunction {
        public Integer eval(Integer value) {
            return value * 2;
        }
    }

    @BeforeEach
    void createSource() {
        db.execute(
                "CREATE TABLE src (id int, c int, f double precision, amount decimal(10, 4), s text); INSERT INTO src VALUES (1, 1, 1, 1, 'x')");
    }

    private void assertNotCreated(String definition, String... words) {
        assertRefused(Kind.INVALID, () -> sql("CREATE TABLE t " + definition), words);
        assertThat(db.tables(schema)).doesNotContain("t", "t_inc");
    }

    @Test
    void aWrongDefinitionIsRefusedWithItsCauseAndCreatesNothing() {
        assertNotCreated(
                "WITH (" + STAGE.replace("'c'", "'f'") + ")", "'f'", "DOUBLE", "A cursor must be");
        assertNotCreated("WITH (" + STAGE.replace("'c'", "'changed'") + ")", "'changed' not found");
        assertNotCreated("WITH (" + STAGE.replace("'c'", "'c +'") + ")", "the cursor 'c +'");
        assertNotCreated(
                "WITH (" + STAGE.replace("'src'", "'scr'") + ")", schema + ".scr", "does not have");
        assertNotCreated("WITH (" + STAGE.replace("'src'", "'t'") + ")", "cycle");
        assertNotCreated(
                "WITH (" + STAGE.replace("'stage'", "'staging'") + ")",
                "stage, fact, pit, business-pit");
        assertNotCreated(
                "WITH (" + STAGE + ", 'load.look-back' = '1')",
                "'load.look-back'",
                "load.lookback");
        assertNotCreated("WITH (" + STAGE + ", 'load.lookback' = '1')", "needs a primary key");
        assertNotCreated("WITH (" + STAGE + ", 'load.write' = 'history')", "needs a primary key");
        assertNotCreated(
                KEYED + " WITH (" + STAGE + ", 'load.lookback' = '3 days')", "a positive number");
        assertNotCreated(KEYED + " WITH (" + STAGE + ", 'load.write' = 'append')", "insert-new");
        assertNotCreated(
                KEYED + " WITH (" + STAGE + ", 'load.delete-when' = 's')", "not a condition");
        assertNotCreated(
                KEYED + " WITH (" + STAGE + ", 'load.sequence-by' = 'c')",
                "'load.sequence-by' names 'c'");
        assertNotCreated(
                "(id INT, memo STRING) WITH (" + STAGE + ")", "'memo'", "id, c, f, amount, s");
        assertNotCreated(
                "(amount DECIMAL(18, 2)) WITH (" + STAGE + ")", "DECIMAL(18, 2)", "DECIMAL(10, 4)");
        assertNotCreated("WITH (" + STAGE + ", 'load.group' = 'x')", "'load.group' names 'x'");
        assertNotCreated("WITH (" + STAGE + ", 'load.group' = 'f')", "of type DOUBLE");
        assertNotCreated(
                "WITH (" + STAGE + ", 'load.changes' = 'src_changes')", "needs a 'load.group'");
        assertNotCreated(
                "WITH (" + STAGE + ", 'load.changes' = 'src_changes', 'load.group' = 'id')",
                "whose changes are tracked");
        assertNotCreated(
                "WITH (" + STAGE.replace("cursor", "group") + ")", "needs a 'load.cursor'");

        assertNotCreated("WITH (" + STAGE + ", 'load.protect' = 'true')", "needs a primary key");
        assertNotCreated(
                "WITH ("
                        + STAGE
                        + ", 'load.track-changes' = 'true', 'load.changes-retention' = '35')",
                "with its unit");
        assertNotCreated("WITH (" + STAGE + ", 'load.key' = 'x')", "needs a column 'x'");
        assertNotCreated(
                KEYED + " WITH (" + STAGE + ", 'load.key' = 'id')", "give it a PRIMARY KEY");
        assertNotCreated("(id INT) WITH ('url' = 'x')", "no 'connector'");
        assertNotCreated("(id INT, twice AS id * 2)", "computed");
        assertRefused(
                Kind.INVALID, () -> sql("CREATE TABLE _incremental_t (id INT)"), "are kept for");
        assertNotCreated(
                "(id INT) WITH ('connector' = 'blackhole', " + STAGE + ")", "needs a primary key");
        assertNotCreated(
                "WITH ('load.kind' = 'pit', 'pit.hub' = 'src', 'pit.key' = 'id', 'pit.time' = 'c')",
                "'pit.satellites'");
    }

    @Test
    void aViewIsNoTarget() {
        db.execute("CREATE VIEW theirs AS SELECT * FROM src");
        sql("CREATE VIEW ours AS SELECT * FROM src");

        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE theirs SET (" + STAGE + ")"),
                "a view cannot be a load's target");
        assertRefused(Kind.INVALID, () -> load("theirs"), "a view cannot be a load's target");
        assertRefused(Kind.INVALID, () -> load("ours"), "a view cannot be a load's target");
        assertRefused(Kind.INVALID, () -> load("src"), "has no load");
        assertRefused(Kind.INVALID, () -> load("nothing"), "There is no table");
    }

    @Test
    void aCycleIsRefusedWhenItIsDefinedOrRun() {
        sql(
                """
            CREATE VIEW v AS SELECT id, c FROM src;
            CREATE TABLE a WITH ('load.kind' = 'fact', 'load.from' = 'v', 'load.cursor' = 'c');
            CREATE TABLE b WITH ('load.kind' = 'fact', 'load.from' = 'a', 'load.cursor' = 'c');""");
        String cycle = "%1$s.a reads %1$s.b reads %1$s.a".formatted(schema);

        assertRefused(Kind.INVALID, () -> sql("ALTER TABLE a SET ('load.from' = 'b')"), cycle);
        sql("ALTER VIEW v AS SELECT id, c FROM b");
        assertRefused(Kind.INVALID, () -> sql("CALL sys.run_all()"), cycle);
        assertThat(db.rows("SELECT origin FROM a_inc")).containsExactly("start");
    }

    @Test
    void definitionsCanBeDeployedAgainWithoutLosingRowsOrMarks() {
        assertThat(sql(example("first-load"))).containsExactly("2026-03-01T08:00|1|1");
        flink = environment("dw");
        sql(
                example("first-load").replaceAll("INSERT .*|CALL .*|SELECT .*", "")
                        + """
            ALTER TABLE stage_orders ADD created TIMESTAMP(3);
            ALTER TABLE stage_orders MODIFY amount DECIMAL(20, 4);
            ALTER TABLE stage_orders SET ('load.write' = 'history');""");
        db.execute("INSERT INTO erp_orders VALUES (1, 3, '2026-03-01 08:00:00', '2026-03-02')");

        assertRefused(Kind.INVALID, () -> load("stage_orders"), "(the new column created)");
        IncrementalLoads.of(flink).rewind("stage_orders", "2026-03-01 08:00:00");
        assertThat(load("stage_orders").rowsRead()).isOne();
        assertThat(
                        db.rows(
                                "SELECT amount, created IS NULL FROM stage_orders ORDER BY \"__START_AT\""))
                .containsExactly("9.5000|true", "3.0000|false");
        assertRefused(
                Kind.INVALID, () -> sql("ALTER TABLE stage_orders ADD memo STRING"), "'memo'");
        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE stage_orders MODIFY amount INT"),
                "cannot hold");
        assertRefused(
                Kind.SCHEMA_CHANGED,
                () -> sql("ALTER TABLE stage_orders SET ('load.cursor' = 'id')"),
                "reset the log");
        IncrementalLoads.of(flink).reset("stage_orders");
        sql("ALTER TABLE stage_orders SET ('load.cursor' = 'CAST(amount AS INT)')");
        assertThat(load("stage_orders").marksAfter()).containsValue(9);
        assertThat(sql("SHOW TABLES"))
                .containsExactly(
                        "erp_orders",
                        "src",
                        "stage_orders",
                        "stage_orders_inc",
                        "stage_orders_increment_source");

        String definition = sql("SHOW CREATE TABLE stage_orders").get(0);
        assertRefused(Kind.INVALID, () -> sql("DROP TABLE stage_orders_inc"), "TRUNCATE");
        sql("DROP TABLE stage_orders");
        assertThat(sql("SHOW TABLES")).containsExactly("erp_orders", "src");
        sql(definition);
        assertThat(sql("SHOW CREATE TABLE stage_orders").get(0))
                .contains("PRIMARY KEY (`id`, `__START_AT`)", "'load.write' = 'history'");
    }

    @Test
    void aPlainTableCanBeEditedKeyedAndRenamed() {
        db.execute("INSERT INTO src (id, c) VALUES (1, 2)");
        assertRefused(Kind.INVALID, () -> sql("UPDATE src SET c = 1"), "needs a primary key");
        assertRefused(
                Kind.INVALID,
                () -> sql("ALTER TABLE src ADD PRIMARY KEY (id) NOT ENFORCED"),
                "the same in two");
        sql(
                """
            DELETE FROM src WHERE s IS NULL;
            ALTER TABLE src ADD PRIMARY KEY (id) NOT ENFORCED;
            ALTER TABLE src RENAME TO renamed;
            INSERT INTO renamed (c, id) VALUES (5, 1), (6, 2);""");

        assertThat(db.rows("SELECT id, c, s FROM renamed ORDER BY id"))
                .containsExactly("1|5|x", "2|6|null");
    }

    @Test
    void namesWithSpacesQuotesCapitalsAndReservedWordsWork() {
        db.execute(
                "CREATE TABLE \"Source 'of' \"\"it\"\"\" (\"Order\" int, \"Cost-Type`\" text, \"Value Date\" date); INSERT INTO \"Source 'of' \"\"it\"\"\" VALUES (1, 'a''b', '2026-03-01')");
        sql(
                """
            CREATE DATABASE `%1$s My Mart`;
            CREATE TABLE `%1$s My Mart`.`Select.All` (`Order` INT PRIMARY KEY NOT ENFORCED, `Cost-Type``` STRING)
            WITH ('load.kind' = ' Fact', 'load.from' = '%1$s.`Source ''of'' "it"`', 'load.cursor' = 'Value Date');"""
                        .formatted(schema));

        load("`Select.All`");
        assertThat(sql("CALL sys.run_load('" + schema + " My Mart.\"Select.All\"')"))
                .singleElement()
                .asString()
                .endsWith("|1|0|0|1|0|2026-03-01|2026-03-01|cursor|null");
        assertThat(
                        db.rows(
                                "SELECT \"Order\", \"Cost-Type`\" FROM \""
                                        + schema
                                        + " My Mart\".\"Select.All\""))
                .containsExactly("1|a'b");
        IncrementalLoads.of(flink).rewind("`Select.All`", "2026-02-01");
        assertThat(sql("CALL sys.run_load('`Select.All`')"))
                .singleElement()
                .asString()
                .contains("|2026-02-01|");
        sql("CREATE TABLE `Select.All` WITH (" + STAGE + ")");
        assertRefused(
                Kind.INVALID,
                () -> sql("CALL sys.run_load('`Select.All`')"),
                "Name it with its schema");
        sql("DROP DATABASE `" + schema + " My Mart` CASCADE");
    }

    @Test
    void aSchemaWithObjectsThatFlinkCannotSeeIsDroppedOnlyWithCascade() {
        String other = schema + "_other";
        sql(
                "CREATE DATABASE %1$s;\nCREATE TABLE %1$s.t (id INT);\nDROP TABLE %1$s.t"
                        .formatted(other));
        db.execute("CREATE SEQUENCE " + other + ".mine");

        assertRefused(Kind.FAILED, () -> sql("DROP DATABASE " + other), "depend");
        db.execute("DROP SEQUENCE " + other + ".mine");
        sql("DROP DATABASE " + other);

        assertThat(sql("SHOW DATABASES")).contains(schema).doesNotContain(other);
    }

    @Test
    void aLiteralSecretIsNotKept() {
        for (String option :
                List.of(
                        "'password' = 'CANARY'",
                        "'oauth.client-secret' = 'CANARY'",
                        "'url' = 'jdbc:x://h/d?password=CANARY'",
                        "'url' = 'https://u:CANARY@h/'")) {
            Throwable failure =
                    catchThrowable(
                            () ->
                                    sql(
                                            "CREATE TABLE t (id INT) WITH ('connector' = 'counting', "
                                                    + option
                                                    + ")"));
            assertThat(failure)
                    .rootCause()
                    .hasMessageContaining("${env:NAME}")
                    .hasMessageNotContaining("CANARY");
        }
        assertRefused(
                Kind.INVALID,
                () ->
                        sql(
                                "CREATE VIEW v AS SELECT * FROM src /*+ OPTIONS('password' = 'CANARY') */"),
                "secret");

        Map<String, String> options =
                Map.of(
                        "connector",
                        "counting",
                        "password",
                        "${env:NOT_SET}",
                        "oauth.token-url",
                        "https://h/token",
                        "schema.0.name",
                        "kept");
        flink.createTable(
                "t",
                TableDescriptor.forConnector("counting")
                        .schema(Schema.newBuilder().column("id", "INT").build())
                        .option("password", "${env:NOT_SET}")
                        .option("oauth.token-url", "https://h/token")
                        .option("schema.0.name", "kept")
                        .build());
        flink.explainSql("SELECT * FROM t");
        assertThat(CountingConnector.options).isEqualTo(options);
    }

    @Test
    void aLoadHasTheCallersZoneAndParallelismAndTheCatalogsFunctions() {
        flink.getConfig()
                .set(TableConfigOptions.LOCAL_TIME_ZONE, "Asia/Tokyo")
                .set(CoreOptions.DEFAULT_PARALLELISM, 3);
        db.execute(
                "CREATE TABLE times (id int, moment timestamptz); INSERT INTO times VALUES (4, '2026-03-01 20:00:00+00')");
        sql(
                """
            CREATE FUNCTION doubled AS '%s';
            CREATE VIEW days AS SELECT id, CAST(moment AS DATE) AS d FROM times;
            CREATE TABLE t WITH ('load.kind' = 'stage', 'load.from' = 'days', 'load.cursor' = 'doubled(id) -- even');
            CALL sys.run_all();"""
                        .formatted(Doubled.class.getName()));

        assertThat(db.rows("SELECT d, increment_value FROM t")).containsExactly("2026-03-02|8");
        assertThat(Cluster.JOBS.get(Cluster.JOBS.size() - 1).get(CoreOptions.DEFAULT_PARALLELISM))
                .isEqualTo(3);
    }

    @Test
    void typesPassThroughALoadUnchanged() {
        db.execute("CREATE TABLE clocks AS SELECT TIME '08:00:01.234' AS clock");
        sql(
                """
            CREATE VIEW typed AS SELECT 1 AS c, CAST(7 AS TINYINT) AS tiny, CAST('ab' AS CHAR(3)) AS padded, clock, x'00ff' AS bytes_,
              CAST('12345678901234567890123456.000000000001' AS DECIMAL(38, 12)) AS exact, TIMESTAMP '2026-03-08 02:30:00.000001' AS local_,
              TO_TIMESTAMP_LTZ(1793521800123, 3) AS instant_, MAP['k', ARRAY[1.5, NULL]] AS m,
              ARRAY[CAST(ROW('x', DATE '2026-03-01') AS ROW<`a b` STRING, d DATE>), NULL] AS lines FROM clocks;
            CREATE TABLE t WITH ('load.kind' = 'stage', 'load.from' = 'typed', 'load.cursor' = 'c');
            CALL sys.run_all();""");
        String columns =
                "SELECT tiny, padded, clock, bytes_, exact, local_, instant_, m, lines FROM ";

        assertThat(flink.executeSql(columns + "t").collect().next())
                .hasToString(flink.executeSql(columns + "typed").collect().next().toString());
        assertThat(db.rows("SELECT CAST(clock AS text) FROM t")).containsExactly("08:00:01.234");
    }

    @Test
    void noStatementTakesANameOfOurs() {
        sql("CREATE TABLE t WITH (" + STAGE + ")");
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

    @Test
    void halfACharacterInADefinitionIsRefusedOrKept() {
        assertThatThrownBy(() -> sql("CREATE TABLE `u\uD83D` (id INT)"))
                .hasStackTraceContaining("half a character");

        flink.createTable(
                "kept",
                TableDescriptor.forConnector("counting")
                        .schema(Schema.newBuilder().column("id", "INT").build())
                        .option("note", "k\uD83D")
                        .build());
        flink.explainSql("SELECT * FROM kept");
        assertThat(CountingConnector.options).containsEntry("note", "k\uD83D");
    }

    @Test
    void aFieldThatASourceSpellsInAnotherCaseIsTheSame() {
        db.execute("DROP TABLE src");
        sql(
"""
CREATE VIEW src AS SELECT 1 AS C, ARRAY[CAST(ROW('x') AS ROW<CODE STRING>)] AS G;
CREATE TABLE t (c INT, g ARRAY<ROW<code STRING>>) WITH ('load.kind' = 'stage', 'load.from' = 'src', 'load.cursor' = 'c');
CALL sys.run_all();
ALTER TABLE t MODIFY g ARRAY<ROW<Code STRING>>;""");
        assertThat(sql("SELECT g[1].Code FROM t")).containsExactly("x");
    }
}
