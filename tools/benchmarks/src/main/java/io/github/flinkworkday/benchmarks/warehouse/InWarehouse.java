package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Release;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static io.github.flinkworkday.benchmarks.Samples.count;

/**
 * SQL over a DuckDB table of 17 columns, as whole processes, beside release 0.2.0 and beside DuckDB
 * alone.
 */
public final class InWarehouse {

    private static final String ALONE = "DuckDB alone";
    private static final int ROUNDS = 2;

    private static final String JOURNAL =
            """
  CREATE TABLE journal AS SELECT md5(CAST(n AS text)) AS id, n AS change_no,
    DATE '2025-01-01' + CAST(n %% 365 AS int) AS posted, TIMESTAMP '2025-01-01' + to_seconds(n) AS changed,
    CAST(n %% 100000 * 0.01 AS decimal(18, 2)) AS amount, CAST(n %% 777 * 0.5 AS decimal(26, 6)) AS debit,
    CAST(n %% 991 * 0.25 AS decimal(26, 6)) AS credit, CAST(n %% 40 AS double) AS worked, n %% 2 = 0 AS reversed,
    CAST(n %% 12 AS int) AS period_no, 'Company ' || n %% 20 AS company, 'Centre ' || n %% 500 AS centre,
    'Account ' || n %% 3000 AS account, 'Zoë ' || n %% 50000 AS worker, 'USD' AS currency, 'Posted' AS status,
    'Memo for line ' || n AS memo
  FROM range(%d) AS numbers (n)""";

    /** Both releases read these definitions alike. */
    private static final String VAULT =
            """
  CREATE TABLE stage WITH ('load.kind' = 'stage', 'load.from' = 'journal', 'load.key' = 'id', 'load.cursor' = 'change_no');
  CREATE TABLE hub (id STRING PRIMARY KEY NOT ENFORCED)
  WITH ('load.kind' = 'fact', 'load.from' = 'stage', 'load.cursor' = '_loaded_at', 'load.write' = 'insert-new');
  CREATE TABLE sat_money (id STRING PRIMARY KEY NOT ENFORCED, posted DATE, amount DECIMAL(18, 2),
    debit DECIMAL(26, 6), credit DECIMAL(26, 6), currency STRING)
  WITH ('load.kind' = 'fact', 'load.from' = 'stage', 'load.cursor' = '_loaded_at', 'load.write' = 'history');
  CREATE TABLE sat_text (id STRING PRIMARY KEY NOT ENFORCED, company STRING, centre STRING, account STRING,
    worker STRING, status STRING, memo STRING)
  WITH ('load.kind' = 'fact', 'load.from' = 'stage', 'load.cursor' = '_loaded_at', 'load.write' = 'history');
  CREATE TABLE pit WITH ('load.kind' = 'pit', 'pit.hub' = 'hub', 'pit.key' = 'id',
    'pit.satellites' = 'sat_money;sat_text', 'pit.time' = '__START_AT', 'load.cursor' = '_loaded_at');""";

    /** The same tables without checks, logs or a way to go on. */
    private static final String VAULT_ALONE =
            """
  CREATE TABLE stage AS SELECT *, change_no AS increment_value, now() AS _loaded_at FROM journal;
  CREATE TABLE hub AS SELECT DISTINCT id, _loaded_at FROM stage;
  CREATE TABLE sat_money AS SELECT id, posted, amount, debit, credit, currency, _loaded_at AS since FROM stage;
  CREATE TABLE sat_text AS SELECT id, company, centre, account, worker, status, memo, _loaded_at AS since FROM stage;
  CREATE TABLE pit AS SELECT id, greatest(m.since, t.since) AS pit_time, m.since AS sat_money_time, t.since AS sat_text_time
  FROM hub JOIN sat_money m USING (id) JOIN sat_text t USING (id)""";

    private static final String COUNT = "SELECT COUNT(*) FROM journal";

    /** No warehouse takes this filter, so Flink reads every column. */
    private static final String SCAN = "SELECT * FROM journal WHERE MOD(change_no, 1000000) = 7";

    private final Setting ours;
    private final Setting released;
    private final Databases databases;
    private final long rows;

    private InWarehouse(Setting setting, Databases databases) throws Exception {
        this.ours = setting;
        this.released = Release.in(setting);
        this.databases = databases;
        this.rows = setting.rows(1_000_000);
        Pipeline.prepareLauncher(ours);
        Pipeline.prepareLauncher(released);
    }

    public static List<Figure> ofQueries(Setting setting) throws Exception {
        try (Databases databases = new Databases(setting, Engine.DUCKDB)) {
            InWarehouse benchmark = new InWarehouse(setting, databases);
            List<Figure> figures =
                    new ArrayList<>(
                            benchmark.query(
                                    "`COUNT(*)`",
                                    COUNT,
                                    String.valueOf(benchmark.rows),
                                    Target.speedAtLeast(4)));
            figures.addAll(benchmark.query("A scan", SCAN, "Memo for line 7", Target.ANY_SPEED));
            return figures;
        }
    }

    public static List<Figure> ofLoads(Setting setting) throws Exception {
        try (Databases databases = new Databases(setting, Engine.DUCKDB)) {
            InWarehouse benchmark = new InWarehouse(setting, databases);
            BestTimes times =
                    BestTimes.of(
                            ROUNDS,
                            () -> benchmark.runAll(benchmark.ours),
                            () -> benchmark.runAll(benchmark.released));
            return benchmark.figures(
                    "`run_all` of a stage, a hub, two satellites and a PIT",
                    times,
                    Target.speedAtLeast(3.5),
                    secondsAlone(benchmark.journal(), VAULT_ALONE));
        }
    }

    private List<Figure> query(String work, String query, String expected, Target target)
            throws Exception {
        Database warehouse = journal();
        BestTimes times =
                BestTimes.of(
                        ROUNDS,
                        () -> answer(ours, warehouse, query, expected),
                        () -> answer(released, warehouse, query, expected));
        return figures(work, times, target, secondsAlone(warehouse, query));
    }

    private List<Figure> figures(String what, BestTimes times, Target target, double alone) {
        String work = "%s over %s rows in DuckDB".formatted(what, count(rows));
        return List.of(
                times.figure(work, Release.NAME, target),
                new BestTimes(times.ours(), alone).figure(work, ALONE, Target.ANY_COST));
    }

    private static double answer(Setting setting, Database warehouse, String query, String expected)
            throws Exception {
        Subprocess process = sql(setting, warehouse, query);
        if (!process.output().contains(expected)) {
            throw new IllegalStateException(query + " gave " + process.output());
        }
        return process.seconds();
    }

    private double runAll(Setting setting) throws Exception {
        Database warehouse = journal();
        sql(setting, warehouse, VAULT);
        double seconds = sql(setting, warehouse, "CALL sys.run_all()").seconds();
        String sums = "SELECT count(*), sum(hash(id, amount, memo)) % 1000000007 FROM ";
        requireEqual(
                "Rows behind the PIT",
                warehouse.numbers(
                        sums
                                + "pit JOIN sat_money m USING (id) JOIN sat_text t USING (id) WHERE m.__START_AT = sat_money_time AND t.__START_AT = sat_text_time"),
                warehouse.numbers(sums + "journal"));
        return seconds;
    }

    private Database journal() throws SQLException {
        Database warehouse = databases.create();
        warehouse.execute(JOURNAL.formatted(rows));
        return warehouse;
    }

    /** In this process, from opening the file to closing it. */
    private static double secondsAlone(Database warehouse, String statements) throws SQLException {
        long start = System.nanoTime();
        warehouse.execute(statements);
        return (System.nanoTime() - start) / 1e9;
    }

    private static Subprocess sql(Setting setting, Database warehouse, String statements)
            throws IOException, InterruptedException {
        return Subprocess.run(
                setting.scratch(),
                List.of(
                        setting.home().resolve("bin/flink-workday").toString(),
                        "sql",
                        "--warehouse",
                        warehouse.url(),
                        "--format=csv",
                        "--execute=" + statements),
                Map.of());
    }
}
