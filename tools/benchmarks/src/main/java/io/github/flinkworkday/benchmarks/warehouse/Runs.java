package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.SampleReport;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static io.github.flinkworkday.benchmarks.Samples.count;

/** {@code flink-workday run}, timed from the start of its process to the exit. */
public final class Runs {
    private static final int ROUNDS = 3;
    private static final int DEFAULT_BATCH_ROWS = 100;
    private static final int TUNED_BATCH_ROWS = 5000;

    /** How many times as long as {@code run} the JDBC sink may take. */
    private static final int PATIENCE = 5;

    private Runs() {}

    public static List<Figure> againstJdbcSink(Setting setting, Engine engine) throws Exception {
        Pipeline.prepareLauncher(setting);
        long rows = setting.rows(1_000_000);
        try (Databases databases = new Databases(setting, engine);
                Pipeline pipeline = pipeline(setting, rows, 1)) {
            // The JDBC sink cannot write a list of rows.
            pipeline.journal.dropColumn("Lines_group");
            Database warehouse = databases.create();
            String work = "`run`, " + count(rows) + " rows into " + engine;
            Cost ours = Cost.seconds(pipeline.firstLoad(warehouse));

            JdbcSink sink = new JdbcSink(pipeline);
            Duration limit = Duration.ofMillis(Math.round(PATIENCE * 1000 * ours.amount()));
            List<Figure> figures = new ArrayList<>();
            JdbcSink.Result plain = sink.load(warehouse, DEFAULT_BATCH_ROWS, "", limit);
            figures.add(
                    Figure.of(
                            work,
                            ours,
                            "JDBC upsert sink" + shortfall(plain, rows),
                            plain.time(),
                            Target.speedAtLeast(3)));
            if (engine == Engine.POSTGRESQL) {
                JdbcSink.Result tuned =
                        sink.load(
                                warehouse, TUNED_BATCH_ROWS, "?reWriteBatchedInserts=true", limit);
                figures.add(
                        Figure.of(
                                work,
                                ours,
                                "JDBC upsert sink, tuned" + shortfall(tuned, rows),
                                tuned.time(),
                                Target.ANY_SPEED));
            }
            return figures;
        }
    }

    public static List<Figure> asTableGrows(Setting setting, Engine engine) throws Exception {
        Pipeline.prepareLauncher(setting);
        long many = setting.rows(5_000_000);
        long few = setting.rows(500_000);
        try (Databases databases = new Databases(setting, engine);
                Pipeline large = pipeline(setting, many, 10);
                Pipeline small = pipeline(setting, few, 1)) {
            Database largeTable = databases.create();
            Database smallTable = databases.create();
            // A cold simulator would slow whichever went first.
            loadAndSettle(small, databases.create(), engine);
            Cost smallLoad = loadAndSettle(small, smallTable, engine);
            Cost largeLoad = loadAndSettle(large, largeTable, engine);
            Figure firstLoad =
                    Figure.of(
                            "`run`, " + count(many) + " rows into " + engine,
                            largeLoad,
                            count(few) + " rows",
                            smallLoad,
                            Target.costAtMost(11));

            List<Long> largeBefore = traceOfWrites(largeTable, engine);
            List<Long> smallBefore = traceOfWrites(smallTable, engine);
            BestTimes updates =
                    BestTimes.of(
                            ROUNDS,
                            () -> nothingNew(large, largeTable),
                            () -> nothingNew(small, smallTable));
            requireEqual("The large table", traceOfWrites(largeTable, engine), largeBefore);
            requireEqual("The small table", traceOfWrites(smallTable, engine), smallBefore);
            return List.of(
                    firstLoad,
                    updates.figure(
                            "`run`, nothing new for " + count(many) + " rows in " + engine,
                            count(few) + " rows",
                            Target.costAtMost(1.2)));
        }
    }

    public static List<Figure> startUp(Setting setting) throws Exception {
        Pipeline.prepareLauncher(setting);
        LocalDate first = Samples.LAST_DAY.minusDays(29);
        SampleReport report =
                SampleReport.payrollJournal().rows(100).between(first, Samples.LAST_DAY);
        try (Databases databases = new Databases(setting, Engine.DUCKDB);
                Pipeline tuned = new Pipeline(setting, report.generated(), first);
                Pipeline plain = new Pipeline(setting, report.generated(), first)) {
            plain.variables.put("FLINK_WORKDAY_TUNING", "off");
            BestTimes times =
                    BestTimes.of(
                            ROUNDS,
                            () -> tuned.firstLoad(databases.create()),
                            () -> plain.firstLoad(databases.create()));
            return List.of(
                    times.figure(
                            "`run`, 100 rows into DuckDB",
                            "Without start-up tuning",
                            Target.costAtMost(0.6)));
        }
    }

    private static String shortfall(JdbcSink.Result result, long rows) {
        return result.rows() < rows ? ", stopped after " + count(result.rows()) + " rows" : "";
    }

    private static Pipeline pipeline(Setting setting, long rows, int years) throws IOException {
        return new Pipeline(setting, Samples.journal(rows, years), Samples.firstDay(years));
    }

    private static Cost loadAndSettle(Pipeline pipeline, Database warehouse, Engine engine)
            throws Exception {
        Cost time = Cost.seconds(pipeline.firstLoad(warehouse));
        warehouse.execute(engine.settle);
        return time;
    }

    /** Numbers that change when a row is added, removed, edited or written again. */
    private static List<Long> traceOfWrites(Database warehouse, Engine engine) throws SQLException {
        return warehouse.numbers(
                "SELECT count(*), sum(%s), CAST(extract(epoch FROM max(_loaded_at)) * 1000 AS BIGINT) FROM %s"
                        .formatted(engine.rowVersion, Pipeline.TABLE));
    }

    private static double nothingNew(Pipeline pipeline, Database warehouse) throws Exception {
        pipeline.tenant.clearRequests();
        Pipeline.Update update = pipeline.run(warehouse);
        requireEqual(
                "Report runs",
                pipeline.tenant.requests().stream().filter(request -> !request.isSchema()).count(),
                1L);
        requireEqual("Rows written", update.rowsWritten(), 0L);
        return update.seconds();
    }
}
