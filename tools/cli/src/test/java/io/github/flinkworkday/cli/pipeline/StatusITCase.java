package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.Docs;

import com.sun.net.httpserver.HttpServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@ParameterizedClass
@EnumSource(
        value = PipelineTestBase.Destination.class,
        names = {"DUCKDB", "POSTGRES"})
class StatusITCase extends PipelineTestBase {
    @Parameter Destination destination;

    private final List<String> posts = new CopyOnWriteArrayList<>();
    private final Queue<String> refusals = new ConcurrentLinkedQueue<>();
    private HttpServer webhook;

    @Override
    Destination destination() {
        return destination;
    }

    @BeforeEach
    void listen() throws IOException {
        webhook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        webhook.createContext(
                "/hook/CANARY",
                exchange -> {
                    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                    String refusal = refusals.poll();
                    if (refusal == null) {
                        posts.add(body);
                    }
                    String[] answer = (refusal == null ? "200 ok" : refusal).split(" ", 2);
                    exchange.getResponseHeaders().add("Retry-After", "0");
                    exchange.sendResponseHeaders(Integer.parseInt(answer[0]), 0);
                    exchange.getResponseBody().write(answer[1].getBytes(UTF_8));
                    exchange.close();
                });
        webhook.start();
        cli.write(
                "webhook",
                "http://127.0.0.1:%d/hook/CANARY\n".formatted(webhook.getAddress().getPort()));
        put("A 03-02 1", "B 03-09 2");
        incremental();
        editFile("http.retry-backoff", "freshness: 26 h, http.retry-backoff");
    }

    @AfterEach
    void hangUp() {
        // A test that is skipped for lack of PostgreSQL has opened none.
        if (webhook != null) {
            webhook.stop(0);
        }
    }

    @Test
    void statusFollowsTheRunsAndAsksWorkdayNothing() {
        assertThat(state(1)).isEqualTo("never");
        run();
        cli.set("WORKDAY_PASSWORD", "");
        assertThat(command("status").expect(0).lines())
                .containsExactly(
                        "table,state,last_success,last_attempt,mark,error",
                        "fin.journal,ok,%s,%<s,2026-03-09,".formatted(clock.instant()));
        assertThat(tenant.requests()).isEmpty();
        cli.set("WORKDAY_PASSWORD", "set by Surefire");
        clock.advance(Duration.ofHours(27));
        assertThat(state(1)).isEqualTo("stale");

        tenant.faults().next(Fault.status(404), Fault.notAuthorized());
        assertThat(cli.run("run", "p.yml", "--format", "json").expect(1).out())
                .containsPattern(
                        "\"error\":\"Cannot read .*\",\"started_at\":\".+\",\"duration_ms\":0}");
        clock.advance(Duration.ofMinutes(1));
        run("--from", "2026-03-01");
        assertThat(command("status").expect(1).out())
                .as("a backfill mends nothing")
                .contains("fin.journal,failed,", "The report refused the request");
        clock.advance(Duration.ofMinutes(1));
        run();
        assertThat(state(0)).isEqualTo("ok");
        assertThat(
                        query(
                                "SELECT update_kind, result, rows_inserted, mark_after, error_kind FROM fin._workday_runs ORDER BY started_at"))
                .containsExactly(
                        "increment done 2 03-09 null",
                        "increment failed 0 03-09 report",
                        "backfill done 0 03-09 null",
                        "increment done 0 03-09 null");

        clock.advance(Duration.ofDays(401));
        run();
        assertThat(query("SELECT count(*) FROM fin._workday_runs")).containsExactly("1");
    }

    @Test
    void aTableWithoutAHistoryIsUnknownAndAHistoryThatCannotBeWrittenFailsNoRun() {
        run();
        query("DROP TABLE fin._workday_runs");
        assertThat(state(1)).isEqualTo("unknown");

        query("CREATE VIEW fin._workday_runs AS SELECT 1 AS mine");
        assertThat(run().err())
                .containsOnlyOnce(
                        "Warning: fin._workday_runs: This run is missing from the history");
        assertThat(state(1)).isEqualTo("failed");
    }

    @Test
    void aHistoryThatLacksTheLastLoadIsNotBelieved() {
        run();
        clock.advance(Duration.ofHours(1));
        run();
        query(
                "DELETE FROM fin._workday_runs WHERE started_at = (SELECT max(started_at) FROM fin._workday_runs)");
        assertThat(state(1)).isEqualTo("unknown");

        run();
        assertThat(state(0)).isEqualTo("ok");
    }

    @Test
    void theLoserOfTwoRunsLeavesTheTableToTheWinner() throws Exception {
        run();
        clock.advance(Duration.ofHours(1));
        tenant.faults().next(Fault.stallBeforeHeaders());
        FutureTask<Cli.Result> winner = new FutureTask<>(() -> cli.run("run", "p.yml"));
        tenant.clearRequests();
        Thread thread = new Thread(winner);
        thread.start();
        await().atMost(Duration.ofMinutes(1)).until(() -> !tenant.requests().isEmpty());

        command("run", notifying()).expect(75);
        assertThat(state(0)).isEqualTo("ok");
        assertThat(posts).isEmpty();
        thread.interrupt();
        winner.get().expect(130);
        assertThat(state(1)).isEqualTo("failed");
    }

    @Test
    void aLoserThatEndsAfterTheWinnerLeavesTheTableOk() {
        run();
        addFailure("busy", "Someone else has loaded it.");
        assertThat(state(0)).isEqualTo("ok");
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
                command("run", "--notify", notifying()[1], "--metrics-file", "m.prom")
                        .expect(1)
                        .err();
        assertThat(printed).contains("000-12-3456", "187500.25");

        String runId = query("SELECT run_id FROM fin._workday_runs").get(0);
        assertThat(printed).contains(runId);
        assertThat(
                        List.of(
                                posts.get(0),
                                query("SELECT * FROM fin._workday_runs").get(0),
                                command("status").out()))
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

        assertThat(List.of(command("status", notifying()).expect(1).out(), posts.get(0)))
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

        command("status", notifying()).expect(1);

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
        refusals.add("410 channel_is_archived");
        assertThat(command("status", notifying()).err())
                .contains("answered 410 (channel_is_archived). No alert will arrive until");
        refusals.addAll(List.of("429 rate_limited", "429 rate_limited"));
        assertThat(command("status", notifying()).err())
                .contains("answered 429 (rate_limited). The next run or status sends it.");
        assertThat(posts).isEmpty();

        refusals.add("429 rate_limited");
        assertThat(command("status", notifying()).err()).isEmpty();
        assertThat(posts).hasSize(1);
    }

    /** The table is ok, so no alert is due and no connection is made. */
    @Test
    void plainHttpToAnotherHostNeedsAFlag() {
        run();
        cli.write("webhook", "http://hooks.invalid/CANARY");

        assertThat(command("run", notifying()).expect(2).err())
                .contains("--notify-insecure")
                .doesNotContain("CANARY");
        assertThat(tenant.requests()).isEmpty();
        run("--notify", notifying()[1], "--notify-insecure");
    }

    @Test
    void aWebhookHearsOfEachChangeOnceAndNeverFailsARun() {
        String[] notify = notifying();
        run(notify);
        assertThat(posts).isEmpty();

        tenant.faults().always(Fault.status(400).body("text/plain", "no worker 21001"));
        clock.advance(Duration.ofMinutes(1));
        command("run", notify).expect(1);
        command("run", notify).expect(1);
        assertThat(posts)
                .singleElement()
                .asString()
                .startsWith("{\"text\":\"flink-workday: 0 of 1 table ok.\\nfin.journal has failed.")
                .doesNotContain("no worker")
                .contains("\"tables\":[{\"table\":\"fin.journal\",\"state\":\"failed\"");

        tenant.faults().clear();
        clock.advance(Duration.ofMinutes(1));
        refusals.add("500 No route for CANARY");
        assertThat(run(notify).err())
                .contains("The alert was not sent, since the webhook answered 500")
                .doesNotContain("CANARY");

        run(notify);
        clock.advance(Duration.ofDays(2));
        command("status", notify).expect(1);
        command("status", notify).expect(1);
        assertThat(posts)
                .hasSize(3)
                .satisfies(all -> assertThat(all.get(1)).contains("has recovered"))
                .last()
                .asString()
                .contains("is stale");
    }

    @Test
    void theManualsCrontabLoadsAndAlertsWhenANightIsMissed() {
        List<String[]> jobs =
                Docs.example("docs/scheduling.md", "cron")
                        .lines()
                        .skip(1)
                        .map(
                                line ->
                                        line.replaceAll(".*bin/flink-workday | >>.*|'", "")
                                                .replace("/etc/workday/pipeline.yml", "p.yml")
                                                .replace("/etc/workday", folder.toString())
                                                .split(" "))
                        .toList();
        jobs.forEach(cli::ok);
        assertThat(rows()).hasSize(2);
        assertThat(posts).isEmpty();

        clock.advance(Duration.ofHours(29));
        cli.run(jobs.get(1)).expect(1);
        assertThat(posts).singleElement().asString().contains("fin.journal is stale.");
    }

    @Test
    void metricsAreReplacedWholeAndNeverFailARun() {
        run("--metrics-file", "workday.prom");
        assertThat(folder.resolve("workday.prom"))
                .content()
                .contains(
                        "flink_workday_table_state{catalog=\"\",table=\"fin.journal\",state=\"ok\"} 1\n",
                        "last_success_timestamp_seconds{catalog=\"\",table=\"fin.journal\"} "
                                + clock.instant().getEpochSecond()
                                + "\n",
                        "rows_inserted{catalog=\"\",table=\"fin.journal\"} 2\n");
        assertThat(folder).isDirectoryNotContaining("glob:**.tmp");
        assertThat(run("--metrics-file", "no/folder/workday.prom").err())
                .contains("Warning: --metrics-file: Can't write");
    }

    @Test
    void dbtReadsFreshnessFromTheHistory() {
        run();
        clock.advance(Duration.ofHours(1));
        run();
        Object sources =
                new Load(LoadSettings.builder().build())
                        .loadFromString(cli.ok("dbt-sources", "p.yml").out());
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

        assertThat(cli.ok("dbt-sources", "p.yml", "--warehouse", "delta:lake").out())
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

    private String[] notifying() {
        return new String[] {"--notify", "${file:" + folder.resolve("webhook") + "}"};
    }

    private String state(int status) {
        return summary(command("status").expect(status), "state");
    }
}
