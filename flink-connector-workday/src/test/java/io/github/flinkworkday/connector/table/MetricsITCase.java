package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Fault;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;

import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class MetricsITCase {
    @RegisterExtension
    final Journal journal =
            new Journal().set("scan.poll-interval", "10 ms", "http.max-retries", "2");

    @RegisterExtension final PollingJob job = new PollingJob();

    @Test
    void metricsFollowTheTableAlsoAcrossAFullFailover() throws Exception {
        journal.add("A", "03-02", 1)
                .add("undated", null, 2)
                .tenant
                .faults()
                .next(Fault.tooManyRequests(), Fault.emptyBody());
        job.start(journal, 1, PollingITCase.RESTARTING);
        job.awaitUpdates("increment");

        assertThat(value("mark")).isEqualTo(Instant.parse("2026-03-02T08:00:00Z").toEpochMilli());
        assertThat(value("markLag"))
                .isCloseTo(System.currentTimeMillis() - value("mark"), Offset.offset(60_000L));
        assertThat(value("watermarkLag")).isBetween(0L, Duration.ofHours(1).toMillis());
        assertThat(List.of(value("retries"), value("throttled"), value("unassignedSplits")))
                .startsWith(2L, 1L);
        assertThat(
                        Stream.of(
                                        "requests",
                                        "updates",
                                        "undatedRows",
                                        "numRecordsIn",
                                        "numBytesIn")
                                .map(this::value))
                .allMatch(count -> count > 1);

        journal.tenant.faults().next(3, Fault.emptyBody());
        job.awaitThat(() -> assertThat(value("retries")).isEqualTo(4));
        job.awaitUpdates("increment");
        journal.add("B", "03-09", 3);

        job.awaitThat(
                () ->
                        assertThat(value("mark"))
                                .isEqualTo(Instant.parse("2026-03-09T07:00:00Z").toEpochMilli()));
    }

    /** The greatest among the job's metrics of that name. */
    private long value(String name) {
        return Cluster.METRICS.getMetricsByGroup().entrySet().stream()
                .filter(
                        group ->
                                group.getKey()
                                                .getAllVariables()
                                                .containsValue(job.client().getJobID().toString())
                                        && group.getKey()
                                                .getAllVariables()
                                                .getOrDefault("<operator_name>", "")
                                                .startsWith("Source"))
                .flatMap(group -> group.getValue().entrySet().stream())
                .filter(metric -> metric.getKey().equals(name))
                .mapToLong(
                        metric ->
                                metric.getValue() instanceof Counter counter
                                        ? counter.getCount()
                                        : ((Number) ((Gauge<?>) metric.getValue()).getValue())
                                                .longValue())
                .max()
                .orElseThrow();
    }
}
