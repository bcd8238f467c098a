package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;

import java.util.List;

import static io.github.flinkworkday.benchmarks.Samples.count;

/** How the cost of {@code run} follows the size of a table, and what has changed in it. */
public final class Runs {
    private static final long ROWS_A_YEAR = 1_000_000;
    private static final int YEARS = 10;
    private static final int ROUNDS = 3;
    private static final Cost GIGABYTE = new Cost(1000, "MB");

    private Runs() {}

    public static List<Figure> asTableGrows(Setting setting, Engine engine) throws Exception {
        long few = setting.rows(ROWS_A_YEAR);
        long many = YEARS * few;
        try (Databases databases = new Databases(setting, engine);
                ReadyTenant oneYear = ReadyTenant.of(setting, few, 1);
                ReadyTenant allYears = ReadyTenant.of(setting, many, YEARS)) {
            Pipeline small = Pipeline.incremental(setting, oneYear);
            Pipeline large = Pipeline.incremental(setting, allYears);
            Database smallTable = databases.create();
            Database largeTable = databases.create();
            Subprocess smallLoad = small.firstLoad(smallTable);
            smallTable.execute(engine.settle);
            Subprocess largeLoad = large.firstLoad(largeTable);
            largeTable.execute(engine.settle);
            String smallWork = "%s rows into %s".formatted(count(few), engine);
            String largeWork = "%s rows into %s".formatted(count(many), engine);
            String baseline = count(few) + " rows";
            return List.of(
                    Figure.of(
                            "Peak memory, " + smallWork,
                            peak(smallLoad),
                            "The limit",
                            GIGABYTE,
                            Target.costAtMost(1)),
                    Figure.of(
                            "Peak memory, " + largeWork,
                            peak(largeLoad),
                            baseline,
                            peak(smallLoad),
                            Target.costAtMost(1.3)),
                    Figure.of(
                            "`run`, " + largeWork,
                            Cost.seconds(largeLoad.seconds()),
                            baseline,
                            Cost.seconds(smallLoad.seconds()),
                            Target.costAtMost(11)),
                    BestTimes.of(
                                    ROUNDS,
                                    () -> large.nothingNew(largeTable, engine),
                                    () -> small.nothingNew(smallTable, engine))
                            .figure(
                                    "`run`, nothing new for %s rows in %s"
                                            .formatted(count(many), engine),
                                    baseline,
                                    Target.costAtMost(1.2)));
        }
    }

    public static List<Figure> ofUnchangedSnapshot(Setting setting, Engine engine)
            throws Exception {
        long rows = setting.rows(ROWS_A_YEAR);
        try (Databases databases = new Databases(setting, engine);
                ReadyTenant tenant = ReadyTenant.of(setting, rows, 1)) {
            Pipeline pipeline = Pipeline.snapshot(setting, tenant);
            Database warehouse = databases.create();
            Cost first = Cost.seconds(pipeline.firstLoad(warehouse).seconds());
            warehouse.execute(engine.settle);
            Cost again = Cost.seconds(pipeline.nothingNew(warehouse, engine));
            return List.of(
                    Figure.of(
                            "`run`, snapshot of %s unchanged rows in %s"
                                    .formatted(count(rows), engine),
                            again,
                            "Its first load",
                            first,
                            Target.costAtMost(1)));
        }
    }

    private static Cost peak(Subprocess run) {
        if (run.peakBytes() == 0) {
            throw new IllegalStateException(
                    "Peak memory is read from /proc, which only Linux has.");
        }
        return new Cost(run.peakBytes() / 1e6, GIGABYTE.unit());
    }
}
