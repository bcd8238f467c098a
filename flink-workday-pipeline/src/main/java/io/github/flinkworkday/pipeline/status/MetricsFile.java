package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.file.AtomicFiles;
import io.github.flinkworkday.pipeline.state.Attempt;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The tables' states in Prometheus's text format, as the node exporter collects it from files. */
@Internal
public final class MetricsFile {
    private final StringBuilder text = new StringBuilder();
    private final List<TableStatus> statuses;

    private MetricsFile(List<TableStatus> statuses) {
        this.statuses = statuses;
    }

    /** Never fails: what goes wrong is a warning. */
    public static void write(Path file, List<TableStatus> statuses, Host host) {
        try {
            AtomicFiles.write(file, new MetricsFile(statuses).text());
        } catch (IOException | RuntimeException e) {
            host.listener()
                    .warning(
                            "--metrics-file",
                            "Can't write %s. %s".formatted(file, Failures.explain(e).getMessage()));
        }
    }

    private String text() {
        header("state", "1 for the state that the table is in.");
        for (TableStatus status : statuses) {
            for (TableStatus.State state : TableStatus.State.values()) {
                sample("state", status, ",state=\"" + state + '"', status.state() == state ? 1 : 0);
            }
        }
        gauge(
                "last_success_timestamp_seconds",
                "When the table was last made current.",
                status -> Optional.ofNullable(status.lastSuccess()).map(Instant::getEpochSecond));
        gauge(
                "checked_at_timestamp_seconds",
                "Since when all of its days have been compared with the report.",
                status -> Optional.ofNullable(status.checkedAt()).map(Instant::getEpochSecond));
        gauge(
                "last_attempt_timestamp_seconds",
                "When its last attempt began.",
                status -> Optional.ofNullable(status.lastAttempt()).map(Instant::getEpochSecond));
        gauge(
                "mark_timestamp_seconds",
                "Its mark; a date counts from midnight UTC.",
                status ->
                        Optional.ofNullable(status.mark())
                                .filter(Temporal.class::isInstance)
                                .map(
                                        mark ->
                                                StoredState.pointOf(mark, ZoneOffset.UTC)
                                                        .toInstant(ZoneOffset.UTC)
                                                        .getEpochSecond()));
        gauge(
                "rows_set_aside",
                "The report's rows that it lacks under on-bad-row: set-aside.",
                status -> Optional.of(status.setAside().size()));
        ofLast("duration_seconds", last -> last.duration().toMillis() / 1000.0);
        ofLast("requests", Attempt::requests);
        ofLast("rows_read", last -> last.rows().read());
        ofLast("rows_inserted", last -> last.rows().inserted());
        ofLast("rows_updated", last -> last.rows().updated());
        ofLast("rows_deleted", last -> last.rows().deleted());
        return text.toString();
    }

    private void ofLast(String name, Function<Attempt, Number> value) {
        gauge(
                "last_attempt_" + name,
                "Of the table's last attempt.",
                status -> Optional.ofNullable(status.last()).map(value));
    }

    private void gauge(
            String name, String help, Function<TableStatus, Optional<? extends Number>> value) {
        header(name, help);
        statuses.forEach(
                status ->
                        value.apply(status).ifPresent(number -> sample(name, status, "", number)));
    }

    private void header(String name, String help) {
        text.append(
                "# HELP flink_workday_table_%s %s\n# TYPE flink_workday_table_%1$s gauge\n"
                        .formatted(name, help));
    }

    private void sample(String name, TableStatus status, String moreLabels, Number value) {
        text.append(
                "flink_workday_table_%s{catalog=\"%s\",table=\"%s\"%s} %s\n"
                        .formatted(
                                name,
                                label(status.table().report().destination().catalog()),
                                label(status.table().name()),
                                moreLabels,
                                value));
    }

    private static String label(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    }
}
