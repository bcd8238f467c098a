package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Fault;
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
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

@ParameterizedClass
@EnumSource(
        value = PipelineTestBase.Destination.class,
        names = {"DUCKDB", "POSTGRES"})
class StatusITCase extends PipelineTestBase {
    @Parameter Destination destination;

    private final List<String> posts = new CopyOnWriteArrayList<>();
    private volatile int answer = 200;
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
                    if (answer == 200) {
                        posts.add(body);
                    }
                    exchange.sendResponseHeaders(answer, -1);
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
                .contains("fin.journal,failed,", "not authorized");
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
    void aTableFromBeforeTheHistoryGoesByItsLogAndAHistoryThatCannotBeWrittenFailsNoRun() {
        run();
        query("DROP TABLE fin._workday_runs");
        assertThat(state(0)).isEqualTo("ok");

        query("CREATE VIEW fin._workday_runs AS SELECT 1 AS mine");
        assertThat(run().err())
                .containsOnlyOnce(
                        "Warning: fin._workday_runs: This run is missing from the history");
    }

    @Test
    void aWebhookHearsOfEachChangeOnceAndNeverFailsARun() {
        String[] notify = {"--notify", "${file:" + folder.resolve("webhook") + "}"};
        run(notify);
        assertThat(posts).isEmpty();

        tenant.faults().always(Fault.status(400).body("text/plain", "ask < !channel> & go"));
        clock.advance(Duration.ofMinutes(1));
        command("run", notify).expect(1);
        command("run", notify).expect(1);
        assertThat(posts)
                .singleElement()
                .asString()
                .startsWith("{\"text\":\"flink-workday: 0 of 1 table ok.\\nfin.journal has failed.")
                .contains(
                        "&lt; !channel&gt; &amp; go",
                        "\"tables\":[{\"table\":\"fin.journal\",\"state\":\"failed\"");

        tenant.faults().clear();
        clock.advance(Duration.ofMinutes(1));
        answer = 500;
        assertThat(run(notify).err())
                .contains("The alert was not sent, since the webhook answered 500")
                .doesNotContain("CANARY");
        answer = 200;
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

    private String state(int status) {
        return summary(command("status").expect(status), "state");
    }
}
