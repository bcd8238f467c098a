package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * What {@code --today}, {@code --from}, {@code --to} and {@code --partition} say about the part of
 * a report to read. The values are as typed.
 */
@Internal
public record Period(
        @Nullable LocalDate today,
        @Nullable String from,
        @Nullable String to,
        Map<String, List<String>> partitions) {
    public Period(@Nullable LocalDate today, @Nullable String from, @Nullable String to) {
        this(today, from, to, Map.of());
    }

    public Period {
        if (from == null && to != null) {
            throw ExplainedException.wrongInput("--to needs --from too.");
        }
        if (from != null && !partitions.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "--from is for a cursor and --partition for partitions, and no report has both.");
        }
        if (from != null) {
            Point first = parse("--from", from, ZoneOffset.UTC);
            Point last = to == null ? first : parse("--to", to, ZoneOffset.UTC);
            if (first.isDate() == last.isDate()
                    && first.toInstant(ZoneOffset.UTC).isAfter(last.toInstant(ZoneOffset.UTC))) {
                throw ExplainedException.wrongInput(
                        "--from " + from + " is after --to " + to + ".");
            }
        }
    }

    public boolean isBounded() {
        return from != null;
    }

    /** Another day than the clock's counts as over, so that all of it is read. */
    public Instant now(Clock clock, ZoneId zone) {
        Instant now = clock.instant();
        return today == null || today.equals(LocalDate.ofInstant(now, zone))
                ? now
                : today.plusDays(1).atStartOfDay(zone).toInstant().minusMillis(1);
    }

    /**
     * An update from {@code --from} to {@code --to}, which defaults to where a regular update ends.
     */
    public UpdatePlan plan(
            UpdatePlan.Kind kind, ReportTable table, Progress progress, Instant now) {
        ZoneId zone = table.shape.zone;
        Point first = parse("--from", requireNonNull(from), zone);
        return table.shape.between(
                kind, progress, now, first, to == null ? null : parse("--to", to, zone));
    }

    private static Point parse(String option, String text, ZoneId zone) {
        try {
            return Point.parse(text, zone);
        } catch (DateTimeException e) {
            throw ExplainedException.wrongInput(
                    option
                            + " takes a date as YYYY-MM-DD or a time as YYYY-MM-DDThh:mm:ss, not "
                            + text
                            + ".");
        }
    }
}
