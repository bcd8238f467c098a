package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;

import org.apache.flink.table.api.TableEnvironment;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static io.github.flinkworkday.benchmarks.Samples.count;

/**
 * Whether an incremental load costs what changed. It is timed in a warm JVM, where no start-up
 * hides a cost that grows with the table.
 */
public final class Loads {
    private static final int NEW_ROWS = 1000;
    private static final int ROUNDS = 10;
    private static final String ASCENDING = "n";

    /** A key of its own for each n, anywhere in the range of the others. */
    private static final String SCATTERED = "n * 2654435761 % 4294967296";

    private Loads() {}

    public static List<Figure> measure(Setting setting, Engine engine) throws Exception {
        try (Databases databases = new Databases(setting, engine)) {
            List<Figure> figures = new ArrayList<>();
            figures.add(compare(setting, databases, engine, ASCENDING, Target.costAtMost(1.3)));
            if (engine == Engine.DUCKDB) {
                figures.add(compare(setting, databases, engine, SCATTERED, Target.ANY_COST));
            }
            return figures;
        }
    }

    private static Figure compare(
            Setting setting, Databases databases, Engine engine, String key, Target target)
            throws Exception {
        long many = setting.rows(5_000_000);
        long few = setting.rows(500_000);
        Stage large = new Stage(databases.create(), engine, key, many);
        Stage small = new Stage(databases.create(), engine, key, few);
        BestTimes times =
                BestTimes.of(ROUNDS, () -> large.load(NEW_ROWS), () -> small.load(NEW_ROWS));
        large.requireEqualToSource();
        small.requireEqualToSource();
        String work = "Load of " + count(NEW_ROWS) + " rows onto " + count(many) + " in " + engine;
        return times.figure(
                work + (key.equals(SCATTERED) ? ", scattered keys" : ""),
                "Onto " + count(few),
                target);
    }

    /** A source table, and a stage with a primary key that is loaded from it. */
    private static final class Stage {
        private final Database warehouse;
        private final String key;
        private final TableEnvironment flink;
        private long rows;

        Stage(Database warehouse, Engine engine, String key, long firstRows) throws Exception {
            this.warehouse = warehouse;
            this.key = key;
            warehouse.execute(
                    "CREATE TABLE orders (id BIGINT NOT NULL, change_number BIGINT, amount DECIMAL(18, 2), customer TEXT)");
            if (engine == Engine.POSTGRESQL) {
                warehouse.execute("CREATE INDEX ON orders (change_number)");
            }
            flink = warehouse.asCatalog();
            flink.executeSql(
                    """
                    CREATE TABLE stage_orders (
                      id BIGINT PRIMARY KEY NOT ENFORCED, amount DECIMAL(18, 2), customer STRING
                    ) WITH ('load.kind' = 'stage', 'load.from' = 'orders', 'load.cursor' = 'change_number')
                    """);
            load(firstRows);
            warehouse.execute(engine.settle);
        }

        /** Adds rows to the source, and returns how many seconds loading them took. */
        double load(long newRows) throws Exception {
            warehouse.execute(
                    """
                    INSERT INTO orders SELECT %s, n, n %% 100000 * 0.01, 'Customer ' || n %% 5000
                    FROM generate_series(CAST(%d AS BIGINT), %d) AS numbers (n)
                    """
                            .formatted(key, rows + 1, rows + newRows));
            rows += newRows;
            long start = System.nanoTime();
            flink.executeSql("CALL sys.run_load('stage_orders')").await();
            return (System.nanoTime() - start) / 1e9;
        }

        void requireEqualToSource() throws SQLException {
            String sums =
                    "SELECT count(*), sum(id), sum(id % 1000 * (CAST(amount * 100 AS BIGINT) + length(customer))) FROM ";
            requireEqual(
                    "Rows loaded",
                    warehouse.numbers(sums + "stage_orders"),
                    warehouse.numbers(sums + "orders"));
        }
    }
}
