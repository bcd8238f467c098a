package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.incremental.catalog.IncrementalLoads;

import org.apache.flink.table.api.TableEnvironment;

import java.sql.SQLException;
import java.util.List;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static io.github.flinkworkday.benchmarks.Samples.count;

/**
 * What an aggregate costs after a few changes, beside a whole evaluation. It is timed in a warm
 * JVM.
 */
public final class Groups {
    private static final int ROUNDS = 4;
    private static final int COST_CENTERS = 100;

    /** A longer journal has more months, so a filter on the cost centre alone would not do. */
    private static final int ROWS_A_MONTH = 50_000;

    private static final int CHANGED_GROUPS = 10;
    private static final int CHANGED_ROWS = 1000;

    private static final String DEFINITIONS =
            """
        CREATE TABLE journal WITH ('load.kind' = 'stage', 'load.from' = 'report', 'load.key' = 'id', 'load.cursor' = 'change_number')
        CREATE TABLE centers WITH ('load.kind' = 'stage', 'load.from' = 'center_report', 'load.key' = 'id')
        CREATE VIEW pay AS SELECT j.cost_center, c.region, FLOOR(j.posted TO MONTH) AS period_start, SUM(j.amount) AS total FROM journal j LEFT JOIN centers c ON c.id = j.cost_center GROUP BY j.cost_center, c.region, FLOOR(j.posted TO MONTH)
        CREATE TABLE fact_pay WITH ('load.kind' = 'fact', 'load.from' = 'pay')""";

    private final Database warehouse;
    private final TableEnvironment flink;
    private int round;

    private Groups(Database warehouse, Engine engine, long rows) throws Exception {
        this.warehouse = warehouse;
        warehouse.execute(
                "CREATE TABLE report (id BIGINT, cost_center TEXT, posted DATE, amount DECIMAL(18, 2), change_number INT)",
                "CREATE TABLE center_report AS SELECT 'CC' || n AS id, 'R' || n % 7 AS region FROM generate_series(0, "
                        + (COST_CENTERS - 1)
                        + ") AS numbers (n)");
        this.flink = warehouse.asCatalog();
        DEFINITIONS.lines().forEach(statement -> flink.executeSql(statement));
        // The journal's own first load is not what is measured, so the warehouse fills it.
        warehouse.execute(
                """
            INSERT INTO journal (id, cost_center, posted, amount, _loaded_at)
            SELECT n, 'CC' || n %% %d, DATE '2010-01-01' + CAST(floor(n / %d.0) AS INT) * INTERVAL '1 month' + CAST(n %% 28 AS INT) * INTERVAL '1 day', n %% 1000, TIMESTAMPTZ '2020-01-01 00:00:00+00'
            FROM generate_series(CAST(0 AS BIGINT), %d) AS numbers (n)"""
                        .formatted(COST_CENTERS, ROWS_A_MONTH, rows - 1));
        if (engine == Engine.POSTGRESQL) {
            warehouse.execute("CREATE INDEX ON journal (cost_center, posted)");
        }
        warehouse.execute(engine.settle);
        flink.executeSql("CALL sys.run_load('centers')").await();
        load("whole");
    }

    public static List<Figure> measure(Setting setting, Engine engine) throws Exception {
        long many = setting.rows(5_000_000);

        try (Databases databases = new Databases(setting, engine)) {
            Groups large = new Groups(databases.create(), engine, many);
            BestTimes times = BestTimes.of(ROUNDS, large::changeAndLoad, large::loadWhole);
            large.changeAndLoad();
            large.requireEqualToSource();
            large.load("nothing changed");
            String work =
                    "Aggregate after %s changes in %d groups, over %s rows in %s"
                            .formatted(count(CHANGED_ROWS), CHANGED_GROUPS, count(many), engine);
            return List.of(times.figure(work, "Evaluated whole", Target.costAtMost(0.2)));
        }
    }

    /**
     * Changes rows of the oldest month, and returns how many seconds the aggregate took to follow.
     */
    private double changeAndLoad() throws Exception {
        round++;
        warehouse.execute(
                "DELETE FROM report",
                "INSERT INTO report SELECT id, cost_center, posted, amount + 1, %d FROM journal WHERE id < %d AND id %% %d < %d"
                        .formatted(
                                round,
                                CHANGED_ROWS / CHANGED_GROUPS * COST_CENTERS,
                                COST_CENTERS,
                                CHANGED_GROUPS));
        flink.executeSql("CALL sys.run_load('journal')").await();
        return load("changed groups");
    }

    private double loadWhole() throws Exception {
        warehouse.execute("DELETE FROM fact_pay_inc");
        return load("whole");
    }

    /** The seconds that the aggregate's load takes, which must go this way. */
    private double load(String way) {
        long start = System.nanoTime();
        String taken = IncrementalLoads.of(flink).run("fact_pay").way();
        if (!taken.startsWith(way)) {
            throw new IllegalStateException(
                    "The load went by way of '" + taken + "', and not '" + way + "'.");
        }
        return (System.nanoTime() - start) / 1e9;
    }

    private void requireEqualToSource() throws SQLException {
        String sums =
                "SELECT count(*), CAST(sum(total * length(cost_center) * extract(month FROM period_start)) AS BIGINT) FROM ";
        requireEqual(
                "Groups loaded",
                warehouse.numbers(sums + "fact_pay"),
                warehouse.numbers(
                        sums
                                + "(SELECT cost_center, date_trunc('month', posted) AS period_start, sum(amount) AS total FROM journal GROUP BY 1, 2) AS expected"));
    }
}
