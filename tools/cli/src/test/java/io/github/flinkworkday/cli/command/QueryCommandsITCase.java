package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.cli.CommandTestBase;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleSources;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.YearMonth;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

/** The commands on WQL, with the examples of its page in the manual. */
class QueryCommandsITCase extends CommandTestBase {
    private static final String PAGE = "docs/wql.md";
    private static final String STORED = "SELECT \"workdayID\" || ' ' || \"fullName\" FROM %s";

    private Report workers;

    @BeforeEach
    void addDataSources() {
        SampleSources.addTo(tenant, 1, 60, clock.today());
        tenant.wql().maxPageRows(25);
        workers = tenant.wql().source("allWorkers").report();
        // A process shares the tokens that it buys, so each test has its own.
        var client = tenant.signIn().client("id", "secret", UUID.randomUUID().toString());
        write("CLIENT_ID", client.clientId());
        write("CLIENT_SECRET", client.clientSecret());
        write("REFRESH_TOKEN", client.refreshToken());
    }

    @Test
    void theIncrementalExampleIsCheckedLoadedFollowedAndVerified() {
        writeFile(example("workers"));
        assertThat(command("check").expect(0).out())
                .contains("loses no row at a bound")
                .doesNotContain("XSD", "warning");
        run();
        assertThat(query(STORED.formatted("fin.workers")))
                .containsExactlyInAnyOrderElementsOf(names());
        assertThat(query("SELECT location.descriptor, location.ids['WID'] FROM fin.workers"))
                .allMatch(row -> row.matches("Location.* \\p{XDigit}{32}"));

        clock.advance(Duration.ofDays(1));
        workers.hire(
                clock.today(),
                workers.rows()
                        .get(7)
                        .with("fullName", "Renamed")
                        .with("lastFunctionallyUpdated", clock.instant().minusSeconds(60)));
        assertThat(summary(run(), "update", "updated")).isEqualTo("increment 1");
        assertThat(query(STORED.formatted("fin.workers")))
                .containsExactlyInAnyOrderElementsOf(names());
        command("verify").expect(0);
    }

    @Test
    void theHistoryExampleHasTheHeadcountOfEachMonthEnd() {
        writeFile(example("headcount"));
        run();
        Report active = tenant.wql().source("allActiveEmployees").report();
        List<String> expected =
                IntStream.range(0, 36)
                        .mapToObj(month -> YearMonth.of(2023, 1).plusMonths(month).atEndOfMonth())
                        .map(day -> day + " " + active.tableAsOf(day, "workdayID").size())
                        .toList();
        assertThat(query("SELECT as_of, count(*) FROM fin.headcount GROUP BY 1 ORDER BY 1"))
                .isEqualTo(expected);
    }

    @Test
    void theSqlExampleRuns() {
        assertThat(
                        cli
                                .ok(
                                        "sql",
                                        "--format",
                                        "csv",
                                        "-e",
                                        example("sql") + "SELECT site FROM hires")
                                .lines()
                                .stream()
                                .skip(1))
                .hasSize(60)
                .allMatch(site -> site.startsWith("Location"));
    }

    @Test
    void theFirstExampleListsDescribesAndLoadsFromTheEarliestRow() {
        List<String> lines = example("describe").lines().toList();
        assertThat(shell(lines.get(2)).out()).contains("allWorkers", "supplierInvoices");
        write("pipeline.yml", shell(lines.get(3).replace(" > pipeline.yml", "")).out());
        tenant.clearRequests();
        shell(lines.get(4));
        assertThat(query(STORED.formatted("workday.all_workers")))
                .containsExactlyInAnyOrderElementsOf(names());
        assertThat(reportRequests().get(0).query())
                .endsWith("ORDER BY lastFunctionallyUpdated ASC LIMIT 1");
        assertThat(reportRequests())
                .noneMatch(request -> request.query().matches(".*>= '([01]|20[01]).*"));
    }

    @Test
    void aRowThatIsDatedBeforeAllOthersOrInTheFutureIsLoadedToo() {
        tenant.wql().serve(journal);
        put("A 03-05 1", "B 03-09 2", "undated null 3");
        writeFile(
                report(
                        tenant.wql().url(),
                        "journal",
                        "sequence_by: [Posted]",
                        "wql.query: SELECT Line_ID, Posted, Amount FROM Journal"));
        run();
        put("early 2019-01-01 4", "late 2031-01-01 5");
        clock.advance(Duration.ofDays(1));
        run();
        assertThat(rows())
                .containsExactly(
                        "A 03-05 1",
                        "B 03-09 2",
                        "early 2019-01-01 4",
                        "late 2031-01-01 5",
                        "undated null 3");
        command("verify").expect(0);
    }

    @Test
    void describeChoosesTheUsualFilterAndAppendsEachQueryOnce() {
        String describe = "bin/flink-workday describe $URL $OAUTH --append p.yml --source ";
        shell(describe + "supplierInvoices");
        shell(describe + "locations");
        assertThat(shell(describe + "locations").err())
                .contains("has that query already, for workday.locations");
        run();
        assertThat(
                        query(
                                "SELECT count(\"invoiceAmount_Currency_Code\") FROM workday.supplier_invoices"))
                .containsExactly("60");
    }

    @Test
    void aConvertedQuerysFrozenDateIsAskedAboutAndDescribeMakesItMove() {
        writeFile(
                report(
                        tenant.wql().url(),
                        "staff",
                        "wql.query: SELECT fullName FROM allWorkers (effectiveAsOfDate = \"2026-03-10\")"));
        assertThat(command("run").expect(2).err())
                .contains("wql.query always asks for effectiveAsOfDate=2026-03-10");

        String described =
                cli.ok(
                                "describe",
                                tenant.wql().url(),
                                "--pipeline",
                                "--query",
                                "select workdayID, fullName\nfrom allWorkers (effectiveAsOfDate = \"2026-03-10\");",
                                "--option",
                                "oauth.client-id=id",
                                "--option",
                                "oauth.client-secret=${file:"
                                        + folder.resolve("CLIENT_SECRET")
                                        + "}",
                                "--option",
                                "oauth.refresh-token=${file:"
                                        + folder.resolve("REFRESH_TOKEN")
                                        + "}")
                        .out();
        write("p.yml", described);
        clock.advance(Duration.ofDays(1));
        run();
        assertThat(reportRequests())
                .isNotEmpty()
                .allMatch(request -> request.query().contains("effectiveAsOfDate = '2026-03-11'"));
    }

    @Test
    void withoutListedFieldsTheCursorNeedsItsType() {
        workers.enable(Quirk.NO_SCHEMA);
        writeFile(example("workers"));
        assertThat(command("run").expect(2).err())
                .contains("set column.lastFunctionallyUpdated.type")
                .doesNotContain("XSD", "prompt");
    }

    private List<String> names() {
        return workers.rows().stream()
                .map(row -> row.get("workdayID") + " " + row.get("fullName"))
                .toList();
    }

    private void writeFile(String entry) {
        pipeline(entry);
        editFile(
                "wd: {",
                "wd: {oauth.client-id: id, oauth.client-secret: secret, oauth.refresh-token: %s, "
                        .formatted(tenant.signIn().refreshToken()));
    }

    /** The connector looks variables up in the real environment, so files stand in for them. */
    private String example(String name) {
        return Docs.example(PAGE, name)
                .replace("https://wd.example", tenant.baseUrl())
                .replace("${env:", "${file:" + folder + "/");
    }

    /** Runs a line with the variables that the first example sets. */
    private Cli.Result shell(String line) {
        String expanded = line;
        for (String assignment : example("describe").lines().limit(2).toList()) {
            String[] parts = assignment.replace("'", "").split("=", 2);
            expanded = expanded.replace("$" + parts[0], parts[1]);
        }
        return cli.ok(expanded.replace("bin/flink-workday ", "").split(" "));
    }
}
