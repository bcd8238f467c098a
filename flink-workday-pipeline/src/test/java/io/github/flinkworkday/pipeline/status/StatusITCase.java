package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.testing.Background;
import io.github.flinkworkday.pipeline.testing.OnEachWarehouse;
import io.github.flinkworkday.pipeline.testing.Option;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.TestWebhook;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.INTERRUPTED;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.TRY_AGAIN;
import static io.github.flinkworkday.pipeline.testing.Option.metricsFile;
import static io.github.flinkworkday.pipeline.testing.Option.notifying;
import static io.github.flinkworkday.pipeline.testing.Option.since;
import static io.github.flinkworkday.pipeline.testing.Option.warehouse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@OnEachWarehouse
class StatusITCase extends PipelineTestBase {
    @AutoClose private final TestWebhook webhook = new TestWebhook();
    private final List<String> posts = webhook.posts();

    @BeforeEach
    void fill() {
        put("A 03-02 1", "B 03-09 2");
        incremental();
        editFile("http.retry-backoff", "freshness: 26 h, http.retry-backoff");
    }

    @Test
    void statusFollowsTheRunsAndAsksWorkdayNothing() {
        assertThat(state(NEEDS_A_PERSON)).isEqualTo("never");
        run();
        environment.put("WORKDAY_PASSWORD", "");
        assertThat(status().expect(DONE).lines()).containsExactly("fin.journal ok");
        assertThat(tenant.requests()).isEmpty();
        environment.put("WORKDAY_PASSWORD", "set by Surefire");
        clock.advance(Duration.ofHours(27));
        assertThat(state(NEEDS_A_PERSON)).isEqualTo("stale");

        tenant.faults().next(Fault.status(404), Fault.notAuthorized());
        assertThat(tryRun().expect(NEEDS_A_PERSON).failures())
                .singleElement()
                .asString()
                .startsWith("Cannot read ");
        clock.advance(Duration.ofMinutes(1));
        run(since("2026-03-01"));
        assertThat(status().expect(NEEDS_A_PERSON).text())
                .as("a backfill mends nothing")
                .contains("fin.journal failed: ", "The report refused the request");
        clock.advance(Duration.ofMinutes(1));
        run();
        assertThat(state(DONE)).isEqualTo("ok");
        assertThat(
                        query(
                                "SELECT update_kind, result, rows_inserted, mark_after, error_kind FROM fin._workday_runs ORDER BY started_at, update_kind"))
                .containsExactly(
                        "increment done 2 03-09 null",
                        "increment failed 0 03-09 report",
                        "backfill done 0 03-09 null",
                        "increment done 0 03-09 null",
                        "sweep done 0 03-09 null");

        clock.advance(Duration.ofDays(401));
        run();
        assertThat(query("SELECT update_kind FROM fin._workday_runs ORDER BY 1"))
                .containsExactly("increment", "sweep");
    }

    @Test
    void aTableWithoutAHistoryIsUnknownAndAHistoryThatCannotBeWrittenFailsNoRun() {
        run();
        query("DROP TABLE fin._workday_runs");
        assertThat(state(NEEDS_A_PERSON)).isEqualTo("unknown");

        query("CREATE VIEW fin._workday_runs AS SELECT 1 AS mine");
        assertThat(run().messages())
                .containsOnlyOnce(
                        "Warning: fin._workday_runs: This run is missing from the history");
        assertThat(state(NEEDS_A_PERSON)).isEqualTo("failed");
    }

    @Test
    void aHistoryThatLacksTheLastLoadIsNotBelieved() {
        run();
        clock.advance(Duration.ofHours(1));
        run();
        query(
                "DELETE FROM fin._workday_runs WHERE started_at = (SELECT max(started_at) FROM fin._workday_runs)");
        assertThat(state(NEEDS_A_PERSON)).isEqualTo("unknown");

        run();
        assertThat(state(DONE)).isEqualTo("ok");
    }

    @Test
    void theLoserOfTwoRunsLeavesTheTableToTheWinner() throws Exception {
        run();
        clock.advance(Duration.ofHours(1));
        tenant.faults().next(Fault.stallBeforeHeaders());
        tenant.clearRequests();
        Background winner = new Background(this::tryRun).start();
        await().atMost(Duration.ofMinutes(1)).until(() -> !tenant.requests().isEmpty());

        tryRun(notifying(webhook)).expect(TRY_AGAIN);
        assertThat(state(DONE)).isEqualTo("ok");
        assertThat(posts).isEmpty();
        winner.interrupt();
        winner.result().expect(INTERRUPTED);
        assertThat(state(NEEDS_A_PERSON)).isEqualTo("failed");
    }

    @Test
    void aLoserThatEndsAfterTheWinnerLeavesTheTableOk() {
        run();
        addFailure("busy", "Someone else has loaded it.");
        assertThat(state(DONE)).isEqualTo("ok");
    }

    @Test
    void noKeyOrValueReachesAnAlertTheHistoryOrTheMetrics() {
        journal.put(
                ReportRow.of(
                        "Line_ID",
                        "000-12-3456",
                        "Posted",
                        day("03-09"),
                        "Amount",
                        new BigDecimal("187500.25")));
        incremental("column.Amount.type: INT");
        String printed =
                tryRun(notifying(webhook), metricsFile("m.prom")).expect(NEEDS_A_PERSON).messages();
        assertThat(printed).contains("000-12-3456", "187500.25");

        String runId = query("SELECT run_id FROM fin._workday_runs").get(0);
        assertThat(printed).contains(runId);
        assertThat(
                        List.of(
                                posts.get(0),
                                query("SELECT * FROM fin._workday_runs").get(0),
                                status().text()))
                .allSatisfy(
                        text ->
                                assertThat(text)
                                        .contains(
                                                "journal",
                                                runId,
                                                "A row does not fit",
                                                "Column: Amount")
                                        .doesNotContain("000-12-3456", "187500.25"));
        assertThat(posts.get(0)).contains("\"error_kind\":\"data\",\"column\":\"Amount\"");
        assertThat(folder.resolve("m.prom")).content().doesNotContain("000-12-3456", "187500.25");
    }

    @Test
    void aMessageThatAnEarlierReleaseStoredIsNotRepeated() {
        run();
        addFailure("data", "The row with National_ID=000-12-3456 has a bad value.");

        assertThat(List.of(status(notifying(webhook)).expect(NEEDS_A_PERSON).text(), posts.get(0)))
                .allSatisfy(
                        text ->
                                assertThat(text)
                                        .contains("failed", "run rival")
                                        .doesNotContain("000-12-3456"));
    }

    @Test
    void anAlertStaysSmallHoweverManyTablesItIsAbout() {
        pipeline(
                IntStream.range(0, 60)
                        .mapToObj(i -> report(journal.url(), "'" + "&".repeat(55) + i + "'"))
                        .toArray(String[]::new));
        editFile("schema: fin", "schema: " + "<".repeat(55));

        status(notifying(webhook)).expect(NEEDS_A_PERSON);

        String alert = posts.get(0);
        int named = alert.split("\"state\":").length - 1;
        assertThat(alert.getBytes(UTF_8)).hasSizeBetween(15_000, 16_000);
        assertThat(alert)
                .contains(
                        "And %d more".formatted(60 - named),
                        "\"more_tables\":" + (60 - named),
                        "&lt;&lt;.&amp;");
    }

    @Test
    void aWebhookThatIsGoneIsToldFromOneThatIsBusy() {
        webhook.refuse("410 channel_is_archived");
        assertThat(status(notifying(webhook)).messages())
                .contains("answered 410 (channel_is_archived). No alert will arrive until");
        webhook.refuse("429 rate_limited", "429 rate_limited");
        assertThat(status(notifying(webhook)).messages())
                .contains("answered 429 (rate_limited). The next run or status sends it.");
        assertThat(posts).isEmpty();

        webhook.refuse("429 rate_limited");
        assertThat(status(notifying(webhook)).messages()).isEmpty();
        assertThat(posts).hasSize(1);
    }

    @Test
    void aWebhookHearsOfEachChangeOnceAndNeverFailsARun() {
        Option notify = notifying(webhook);
        run(notify);
        assertThat(posts).isEmpty();

        tenant.faults().always(Fault.status(400).body("text/plain", "no worker 21001"));
        clock.advance(Duration.ofMinutes(1));
        tryRun(notify).expect(NEEDS_A_PERSON);
        tryRun(notify).expect(NEEDS_A_PERSON);
        assertThat(posts)
                .singleElement()
                .asString()
                .startsWith("{\"text\":\"flink-workday: 0 of 1 table ok.\\nfin.journal has failed.")
                .doesNotContain("no worker")
                .contains("\"tables\":[{\"table\":\"fin.journal\",\"state\":\"failed\"");

        tenant.faults().clear();
        clock.advance(Duration.ofMinutes(1));
        webhook.refuse("500 No route for CANARY");
        assertThat(run(notify).messages())
                .contains("The alert was not sent, since the webhook answered 500")
                .doesNotContain("CANARY");

        run(notify);
        clock.advance(Duration.ofDays(2));
        status(notify).expect(NEEDS_A_PERSON);
        status(notify).expect(NEEDS_A_PERSON);
        assertThat(posts)
                .hasSize(3)
                .satisfies(all -> assertThat(all.get(1)).contains("has recovered"))
                .last()
                .asString()
                .contains("is stale");
    }

    @Test
    void metricsAreReplacedWholeAndNeverFailARun() {
        run(metricsFile("workday.prom"));
        assertThat(folder.resolve("workday.prom"))
                .content()
                .contains(
                        "flink_workday_table_state{catalog=\"\",table=\"fin.journal\",state=\"ok\"} 1\n",
                        "last_success_timestamp_seconds{catalog=\"\",table=\"fin.journal\"} "
                                + clock.instant().getEpochSecond()
                                + "\n",
                        "rows_inserted{catalog=\"\",table=\"fin.journal\"} 2\n");
        assertThat(folder).isDirectoryNotContaining("glob:**.tmp");
        assertThat(run(metricsFile("no/folder/workday.prom")).messages())
                .contains("Warning: --metrics-file: Can't write");
    }

    @Test
    void dbtReadsFreshnessFromTheHistory() {
        run();
        clock.advance(Duration.ofHours(1));
        run();
        Object sources =
                new Load(LoadSettings.builder().build())
                        .loadFromString(DbtSources.of(tables(), WarehouseAddress::databaseOf));
        Map<?, ?> source = (Map<?, ?>) ((List<?>) ((Map<?, ?>) sources).get("sources")).get(0);
        Map<?, ?> config =
                (Map<?, ?>) ((Map<?, ?>) ((List<?>) source.get("tables")).get(0)).get("config");

        assertThat(query("SELECT current_database()"))
                .containsExactly((String) source.get("database"));
        assertThat(config.get("freshness"))
                .isEqualTo(Map.of("error_after", Map.of("count", 26 * 60, "period", "minute")));
        String freshness =
                config.get("loaded_at_query")
                        .toString()
                        .replace(
                                "{{ this.replace_path(identifier='_workday_runs') }}",
                                source.get("schema") + "._workday_runs");
        assertThat(
                        query(
                                "SELECT CASE WHEN (%s) - max(_loaded_at) = INTERVAL '1 hour' THEN 'later' END FROM fin.journal"
                                        .formatted(freshness)))
                .containsExactly("later");
    }

    @Test
    void dbtGetsNamesAsALakeStoresThem() {
        editFile("schema: fin", "catalog: main\n      schema: Fin");
        editFile("destination_table: journal", "destination_table: Journal");

        assertThat(DbtSources.of(tables(warehouse("delta:lake")), WarehouseAddress::databaseOf))
                .contains(
                        "database: main",
                        "schema: fin",
                        "identifier: journal",
                        "table_name = 'Journal'");
    }

    /** An attempt that began with the last one, and failed a minute after that had ended. */
    private void addFailure(String kind, String message) {
        query(
                """
   INSERT INTO fin._workday_runs (run_id, table_name, update_kind, started_at, ended_at, result, error_kind, error)
   SELECT 'rival', table_name, update_kind, started_at, ended_at + INTERVAL '1 minute', 'failed', '%s', '%s' FROM fin._workday_runs"""
                        .formatted(kind, message));
    }

    private String state(ExitStatus expected) {
        return status().expect(expected).text().split("[ :]")[1];
    }
}
