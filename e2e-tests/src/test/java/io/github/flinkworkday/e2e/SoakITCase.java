package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.Job;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.PostgresSink;
import io.github.flinkworkday.e2e.support.Sink;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.TestPostgres;

import com.fasterxml.jackson.databind.JsonNode;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One polling job, through as many updates as it would make in a hundred days. Needs Linux. */
@Tag("manual")
class SoakITCase {
    private static final int UPDATES = Integer.getInteger("e2e.updates", 10_000);
    private static final int SAMPLES = 10;
    private static final int DAYS = 100;

    @AutoClose private final Payroll payroll = new Payroll(10, LocalDate.now().minusDays(DAYS + 2));
    @AutoClose private TestPostgres postgres;
    @AutoClose private Cluster cluster;
    private Job job;
    private int edits;

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void nothingGrowsWithTheNumberOfUpdates() throws Exception {
        postgres = TestPostgres.createDatabase();
        cluster =
                Cluster.of(Flink.V2_2)
                        .withSqlJars()
                        .oneTaskManager()
                        .environment("WORKDAY_PASSWORD", payroll.tenant.signIn().password())
                        .start();
        Sink sink = new PostgresSink(postgres, "journal");
        Map<String, String> options = payroll.pollingOptions();
        options.put("scan.poll-interval", "1 ms");
        // The mark starts far behind today. An update is still one request, and sweeps reach it.
        options.put("scan.window-size", DAYS + 20 + " d");
        options.put("deletes.sweep-range", DAYS + 15 + " d");
        job =
                cluster.submit(
                                Payroll.createTable("report", Payroll.SCHEMA_WITH_MEMO, options)
                                        + sink.declaration()
                                        + """
                                        SET 'parallelism.default' = '2';
                                        SET 'execution.checkpointing.interval' = '1 s';
                                        INSERT INTO journal SELECT * FROM report;
                                        """)
                        .get(0);
        job.awaitRunning();

        List<Map<String, Long>> samples = new ArrayList<>();
        for (int i = 1; i <= SAMPLES; i++) {
            for (int day = DAYS * (i - 1) / SAMPLES + 1; day <= DAYS * i / SAMPLES; day++) {
                liveThrough(day);
            }
            samples.add(sample());
            System.out.println(">> " + updates() + " updates: " + samples.get(i - 1));
        }

        sink.awaitEqual(payroll, job, Payroll.COLUMNS);
        long lastDay =
                payroll.lastDay
                        .plusDays(DAYS)
                        .atStartOfDay(ZoneOffset.UTC)
                        .toInstant()
                        .toEpochMilli();
        job.await("the mark on the last day", () -> job.tableMetric("mark") >= lastDay);
        SoftAssertions softly = new SoftAssertions();
        softly.assertThat(job.restores()).as("restores").isZero();
        // The first sample is of a JVM that is still warming up. Thread pools breathe.
        samples.get(1)
                .forEach(
                        (name, early) ->
                                softly.assertThat(samples.get(SAMPLES - 1).get(name))
                                        .as(name)
                                        .isPositive()
                                        .isLessThanOrEqualTo(early + early / 20 + 10));
        softly.assertAll();
    }

    private void liveThrough(int day) {
        long goal = (long) UPDATES * day / DAYS;
        LocalDate date = payroll.lastDay.plusDays(day);
        job.await(goal + " updates", () -> replaceARow(date) && updates() >= goal);
    }

    /** Keys come and go and the mark moves, while the number of keys stays. */
    private boolean replaceARow(LocalDate date) {
        payroll.tenant.clearRequests();
        String previous = "T" + edits++;
        payroll.report
                .deleteWhere(row -> row.get("id").equals(previous))
                .add(ReportRow.of("id", "T" + edits, "posted", date, "amount", edits));
        return true;
    }

    private long updates() throws IOException {
        return job.tableMetric("updates");
    }

    private Map<String, Long> sample() throws IOException {
        Map<String, Long> sample = new LinkedHashMap<>();
        measure("JobManager", cluster.jobManager(), sample);
        measure("TaskManager", cluster.taskManagers().get(0), sample);
        long metrics = 0;
        for (JsonNode vertex : cluster.rest().get(job.path).path("vertices")) {
            String path = job.path + "/vertices/" + vertex.path("id").asText();
            metrics += cluster.rest().get(path + "/metrics").size();
            metrics += cluster.rest().get(path + "/jm-operator-metrics").size();
        }
        sample.put("metrics", metrics);
        sample.put("checkpoint bytes", job.latestCheckpoint().path("state_size").asLong());
        return sample;
    }

    private static void measure(String name, Child process, Map<String, Long> sample)
            throws IOException {
        String pid = String.valueOf(process.pid());
        // The histogram counts what a full collection leaves, and ends with the total.
        String[] words = Child.run(Child.jdkTool("jcmd"), pid, "GC.class_histogram").split("\\s+");
        sample.put(name + " heap KB", Long.parseLong(words[words.length - 1]) / 1024);
        sample.put(name + " threads", count(Path.of("/proc", pid, "task")));
        sample.put(name + " handles", count(Path.of("/proc", pid, "fd")));
    }

    private static long count(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.count();
        }
    }
}
