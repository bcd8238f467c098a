package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Release;
import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.SampleReport;

import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.Callable;

import static io.github.flinkworkday.benchmarks.Samples.count;

/** Runs into DuckDB that are short enough for the start of the process to count. */
public final class StartUp {
    private static final int ROUNDS = 5;
    private static final int LONGER_ROUNDS = 3;

    private StartUp() {}

    public static List<Figure> measure(Setting setting) throws Exception {
        Setting release = Release.in(setting);
        LocalDate first = Samples.LAST_DAY.minusDays(29);
        long rows = setting.rows(100_000);
        try (Databases databases = new Databases(setting, Engine.DUCKDB);
                ReadyTenant month =
                        new ReadyTenant(
                                setting.scratch(),
                                SampleReport.payrollJournal()
                                        .rows(100)
                                        .between(first, Samples.LAST_DAY)
                                        .generated(),
                                first);
                ReadyTenant year = ReadyTenant.of(setting, rows, 1)) {
            Pipeline ours = Pipeline.incremental(setting, month);
            Pipeline released = Pipeline.incremental(release, month);
            Pipeline untuned = Pipeline.incremental(setting, month);
            untuned.variables.put("FLINK_WORKDAY_TUNING", "off");
            return List.of(
                    firstLoads(
                                    LONGER_ROUNDS,
                                    databases,
                                    Pipeline.incremental(setting, year),
                                    Pipeline.incremental(release, year))
                            .figure(
                                    "`run`, %s rows into DuckDB".formatted(count(rows)),
                                    Release.NAME,
                                    Target.speedAtLeast(1.3)),
                    firstLoads(ROUNDS, databases, ours, released)
                            .figure(
                                    "`run`, 100 rows into DuckDB",
                                    Release.NAME,
                                    Target.speedAtLeast(1.3)),
                    BestTimes.of(
                                    ROUNDS,
                                    update(ours, databases.create()),
                                    update(released, databases.create()))
                            .figure(
                                    "`run`, nothing new in DuckDB",
                                    Release.NAME,
                                    Target.speedAtLeast(1.3)),
                    firstLoads(LONGER_ROUNDS, databases, ours, untuned)
                            .figure(
                                    "`run`, 100 rows into DuckDB",
                                    "Without the launcher's cache and flags",
                                    Target.costAtMost(0.6)));
        }
    }

    private static BestTimes firstLoads(
            int rounds, Databases databases, Pipeline ours, Pipeline baseline) throws Exception {
        return BestTimes.of(
                rounds,
                () -> ours.firstLoad(databases.create()).seconds(),
                () -> baseline.firstLoad(databases.create()).seconds());
    }

    private static Callable<Double> update(Pipeline pipeline, Database warehouse) throws Exception {
        pipeline.firstLoad(warehouse);
        return () -> pipeline.nothingNew(warehouse, Engine.DUCKDB);
    }
}
