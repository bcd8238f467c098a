package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.CommandTestBase;
import io.github.flinkworkday.pipeline.testing.TestWebhook;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * How states reach people and programs: printed, as exit codes, and by the flags that publish them.
 */
class StatusCommandITCase extends CommandTestBase {
    @AutoClose private final TestWebhook webhook = new TestWebhook();

    @BeforeEach
    void writeFiles() {
        write("webhook", webhook.url() + "\n");
        put("A 03-02 1", "B 03-09 2");
        incremental();
        editFile("http.retry-backoff", "freshness: 26 h, http.retry-backoff");
    }

    @Test
    void statesAndFailuresArePrinted() {
        assertThat(summary(command("status").expect(1), "state")).isEqualTo("never");
        run("--metrics-file", "workday.prom");
        assertThat(folder.resolve("workday.prom")).content().contains("state=\"ok\"} 1");
        assertThat(command("status").expect(0).lines())
                .containsExactly(
                        "table,state,last_success,last_attempt,mark,error,checked_at",
                        "fin.journal,ok,%s,%<s,2026-03-09,,%<s".formatted(clock.instant()));
        assertThat(cli.ok("dbt-sources", "p.yml").out())
                .contains("database: warehouse", "schema: fin");

        clock.advance(Duration.ofHours(1));
        tenant.faults().next(Fault.status(404), Fault.notAuthorized());
        assertThat(cli.run("run", "p.yml", "--format", "json").expect(1).out())
                .containsPattern(
                        "\"error\":\"Cannot read .*\",\"started_at\":\".+\",\"duration_ms\":0,\"superseded\":0}");
        assertThat(command("status").expect(1).out())
                .contains("fin.journal,failed,", "The report refused the request");
    }

    /** The table is ok, so no alert is due and no connection is made. */
    @Test
    void plainHttpToAnotherHostNeedsAFlag() {
        run();
        write("webhook", "http://hooks.invalid/CANARY");

        assertThat(command("run", notifying()).expect(2).err())
                .contains("--notify-insecure")
                .doesNotContain("CANARY");
        assertThat(tenant.requests()).isEmpty();
        run("--notify", notifying()[1], "--notify-insecure");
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
        assertThat(webhook.posts()).isEmpty();

        clock.advance(Duration.ofHours(29));
        cli.run(jobs.get(1)).expect(1);
        assertThat(webhook.posts()).singleElement().asString().contains("fin.journal is stale.");
    }

    private String[] notifying() {
        return new String[] {"--notify", "${file:" + folder.resolve("webhook") + "}"};
    }
}
