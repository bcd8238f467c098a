package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;

import java.time.Duration;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.TRY_AGAIN;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_AFTER;
import static io.github.flinkworkday.pipeline.testing.Fact.MARK_BEFORE;
import static io.github.flinkworkday.pipeline.testing.Fact.RANGE;
import static io.github.flinkworkday.pipeline.testing.Fact.READ;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.RESULT;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATED;
import static io.github.flinkworkday.pipeline.testing.Option.DRY_RUN;
import static io.github.flinkworkday.pipeline.testing.Option.only;
import static io.github.flinkworkday.pipeline.testing.Option.today;
import static io.github.flinkworkday.pipeline.testing.Option.url;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class RunITCase extends PipelineTestBase {
    @Test
    void theManualsFileRuns() {
        tenant.addReport(SampleReport.payrollJournal().rows(20).editable());
        tenant.addReport(SampleReport.workers().rows(5).editable());
        write(
                "p.yml",
                Docs.example("docs/pipelines.md", "file")
                        .replace("https://wd.example", tenant.baseUrl()));

        Result result = run(today("2025-02-12"));
        assertThat(result.lines())
                .containsExactly("hr.journal increment done", "hr.workers snapshot done");
        assertThat(result.summary(READ, INSERTED, UPDATED, DELETED, MARK_BEFORE, MARK_AFTER))
                .isEqualTo("20 20 0 0 null 2025-02-10");
        assertThat(result.summaries(RANGE, REQUESTS, READ, INSERTED)).last().isEqualTo("all 1 5 5");
        assertThat(folder.resolve("payroll.duckdb")).exists();
    }

    @Test
    void oneReportsFailureDoesNotStopTheOthers() {
        Report busy = tenant.addReport(journalNamed("Busy"));
        tenant.faults().when(request -> request.report().equals("Busy"), Fault.status(503));
        pipeline(
                report(busy.url(), "busy"),
                report(journal.url().replace("Journal", "Missing"), "missing"),
                report(journal.url(), "journal"));
        put("A 03-09 1");

        Result result = tryRun().expect(NEEDS_A_PERSON);

        assertThat(result.summaries(RESULT)).containsExactly("failed", "failed", "done");
        assertThat(result.messages())
                .contains("Warning: ", "Error: fin.busy: ", "Error: fin.missing: ", "404");
        assertThat(rows()).containsExactly("A 03-09 1");
        tryRun(only("fin.busy")).expect(TRY_AGAIN);
    }

    @Test
    void aDryRunAsksForNoRowsAndCreatesNothing() {
        incremental();

        assertThat(run(DRY_RUN).summary(RESULT, RANGE))
                .isEqualTo("dry run 2026-03-01 to 2026-03-10");
        assertThat(asked()).isEmpty();
        assertThat(folder.resolve("warehouse.duckdb")).doesNotExist();
    }

    @Test
    void aSavedResponseBecomesATableFromItsUrlAlone() {
        String url =
                tenant.addSavedReport(
                        "Roles",
                        Format.JSON,
                        """
                {"Report_Entry": [{"Role": "007"}, {"Role": "8", "Areas_group": [{"Area": "North"}, {"Area": "South"}]}]}
                """
                                .getBytes(UTF_8));

        run(url(url));

        assertThat(
                        query(
                                "SELECT \"Role\", \"Areas_group\"[2].\"Area\" FROM workday.\"Roles\" ORDER BY 1"))
                .containsExactly("007 null", "8 South");
    }

    @Test
    void aDryRunShowsASweepThatIsDue() {
        incremental("deletes.sweep-range: all", "deletes.sweep-interval: 1 d");
        put("A 03-02 1");
        run();
        assertThat(run(DRY_RUN).text()).doesNotContain("sweep");

        clock.advance(Duration.ofDays(2));
        assertThat(run(DRY_RUN).lines()).hasSize(2).last().asString().contains("sweep");
    }
}
