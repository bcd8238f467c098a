package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Release;
import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.Tenant;

import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/** {@code run_all} of release 0.1.0's demo vault with nothing new, as a whole process. */
public final class Vault {
    private static final int ROUNDS = 5;
    private static final int ROWS = 2000;
    private static final String DEFINITIONS = "tools/cli/src/main/resources/demo/vault.sql";

    private final Setting setting;
    private final Database warehouse;

    private Vault(Setting setting, Database warehouse, String definitions) throws Exception {
        this.setting = setting;
        this.warehouse = warehouse;
        Pipeline.prepareLauncher(setting);
        sql(definitions + "CALL sys.run_all()");
    }

    public static List<Figure> measure(Setting setting) throws Exception {
        Setting release = Release.in(setting);
        LocalDate lastDay = LocalDate.now(ZoneOffset.UTC).minusDays(2);
        LocalDate firstDay = lastDay.minusDays(89);
        try (Tenant tenant = Samples.tenant();
                Databases databases = new Databases(setting, Engine.DUCKDB)) {
            Report journal =
                    tenant.addReport(
                            SampleReport.payrollJournal()
                                    .rows(ROWS)
                                    .between(firstDay, lastDay)
                                    .generated());
            Files.writeString(setting.scratch().resolve("password"), tenant.signIn().password());
            String definitions =
                    Files.readString(release.home().resolve(DEFINITIONS))
                            .replace("@URL@", journal.url())
                            .replace("@FIRST_DAY@", firstDay.toString())
                            .replace("@FOLDER@", setting.scratch().toString().replace("'", "''"));
            Vault ours = new Vault(setting, databases.create(), definitions);
            Vault released = new Vault(release, databases.create(), definitions);
            return List.of(
                    BestTimes.of(ROUNDS, ours::nothingNew, released::nothingNew)
                            .figure(
                                    "`run_all` of six loads, nothing new",
                                    Release.NAME,
                                    Target.speedAtLeast(3)));
        }
    }

    private double nothingNew() throws Exception {
        double seconds = sql("CALL sys.run_all()").seconds();
        requireEqual(
                "Rows and load times of the fact",
                warehouse.numbers("SELECT count(*), count(DISTINCT _loaded_at) FROM fact_payroll"),
                List.of((long) ROWS, 1L));
        return seconds;
    }

    private Subprocess sql(String statements) throws IOException, InterruptedException {
        return Subprocess.run(
                setting.scratch(),
                List.of(
                        setting.home().resolve("bin/flink-workday").toString(),
                        "sql",
                        "--warehouse",
                        warehouse.url(),
                        "--execute=" + statements),
                Map.of());
    }
}
