package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.IgnoredPrompts;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.Timeline;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.IntStream;

import static java.util.Objects.requireNonNull;

/** Whether a report's prompts do what the file takes them to do. */
record PromptChecks(PipelineTable table, ReportTable report, Findings findings) {
    private static final String CHECK = "prompts";

    /** As many partitions as the first commit of a run compares. */
    private static final int MOST_COMPARED = 32;

    private static final Point LONG_BEFORE = Point.of(LocalDate.of(1971, 1, 1));
    private static final Point LONG_AFTER = Point.of(LocalDate.of(2199, 1, 1));

    /**
     * Asks for one day at a time: an ignored prompt brings other days, and an exclusive one none.
     */
    void bounds(Sampler sampler, Sample sample) {
        Cursor cursor = requireNonNull(report.rules.cursor);
        if (sample.values().isEmpty()) {
            findings.warning(
                    CHECK,
                    "No row has a %s in the range, so %s could not be tried."
                            .formatted(cursor.column(), cursor.describePrompts()));
            return;
        }
        for (long value :
                new LinkedHashSet<>(List.of(sample.values().first, sample.values().last))) {
            if (sampler.at(value).values().isEmpty()) {
                throw whyNoRowsAt(value, cursor, sampler);
            }
        }
        findings.ok(
                CHECK,
                "The report filters %s by %s, and loses no row at a bound."
                        .formatted(cursor.column(), cursor.describePrompts()));
    }

    /** Only prompts that give a day's rows for the days around it leave out a bound. */
    private RuntimeException whyNoRowsAt(long value, Cursor cursor, Sampler sampler) {
        Timeline timeline = cursor.timeline;
        Point point = timeline.point(value);
        LocalDate day = point.toDate(timeline.zone);
        boolean askedWider =
                timeline.momentPrompts
                        || table.options()
                                .get("cursor.prompts")
                                .filter("exclusive"::equalsIgnoreCase)
                                .isPresent();
        if (!askedWider) {
            long before = timeline.earliest(Point.of(day.minusDays(1)));
            long after = timeline.earliest(Point.of(day.plusDays(1)));
            // If the prompts filter a date that is a day off, one of these fails for a stray row.
            sampler.at(before);
            sampler.at(after);
            if (sampler.over(new Range(before, after)).values().contains(value)) {
                return cursor.leavesOutABound(point.toString());
            }
        }
        return cursor.filtersAnotherField(point.toString());
    }

    /** No row shows what was filtered, so only ranges in which nothing can have happened tell. */
    void hiddenCursor(Sampler sampler, Sample sample) {
        Cursor cursor = requireNonNull(report.rules.cursor);
        String unseen =
                " The report does not show what they filter, so it is unknown whether every edit moves that field. A row that is edited without, or deleted, stays as it is until a sweep of all.";
        List<String> ignored = new ArrayList<>();
        if (sampler.at(cursor.timeline.earliest(LONG_AFTER)).rows() > 0) {
            ignored.add(cursor.startPrompt);
        }
        if (cursor.endPrompt != null
                && sampler.at(cursor.timeline.earliest(LONG_BEFORE)).rows() > 0) {
            ignored.add(cursor.endPrompt);
        }
        if (!ignored.isEmpty()) {
            findings.warning(
                    CHECK,
                    "The report has rows for a range in which nothing can have changed, so it seems to ignore %s, and each update would read far more than is new. Ask the admin whether its filter uses that prompt."
                            .formatted(String.join(" and ", ignored)));
        } else if (sample.rows() == 0) {
            findings.warning(
                    CHECK,
                    "No range has a row, so %s could not be tried."
                            .formatted(cursor.describePrompts()));
        } else {
            findings.ok(
                    CHECK,
                    "The report's rows depend on %s.%s"
                            .formatted(cursor.describePrompts(), unseen));
        }
    }

    /** Reads no more of the next commit's partitions than it takes to see each prompt heeded. */
    void partitions(Sampler sampler, Sample sample, Prepared update) {
        IgnoredPrompts evidence = new IgnoredPrompts(report.rules);
        observe(sample, evidence);
        int read = sample.partitions().size();
        List<List<String>> due = update.plan().partitions;
        for (List<String> partition : due.subList(0, Math.min(MOST_COMPARED, due.size()))) {
            if (!sample.partitions().containsKey(partition)
                    && couldProveAPrompt(partition, due.get(0), evidence)) {
                observe(sampler.of(partition), evidence);
                read++;
            }
        }
        evidence.requireHeeded(axis -> loadedValues(axis, update) < 2);
        findings.ok(
                CHECK,
                "There are %s, of which %d were read."
                        .formatted(Wording.count(update.listed().size(), "partition"), read));
    }

    private static void observe(Sample sample, IgnoredPrompts evidence) {
        sample.partitions()
                .forEach(
                        (values, result) -> evidence.observe(values, result.rows, result.checksum));
    }

    /** A run proves a prompt only until the table has a second value of it. */
    private long loadedValues(Axis axis, Prepared update) {
        int position = report.rules.axes.indexOf(axis);
        return update.listed().stream()
                .filter(update.coverage()::has)
                .map(partition -> partition.get(position))
                .distinct()
                .count();
    }

    /** Whether it differs from the first in one prompt alone, which is still in doubt. */
    private boolean couldProveAPrompt(
            List<String> partition, List<String> first, IgnoredPrompts evidence) {
        List<Axis> differing =
                IntStream.range(0, first.size())
                        .filter(at -> !partition.get(at).equals(first.get(at)))
                        .mapToObj(report.rules.axes::get)
                        .toList();
        return differing.size() == 1
                && !differing.get(0).mayRepeat
                && !evidence.isHeeded(differing.get(0));
    }

    void backDating(Instant now) {
        Cursor cursor = requireNonNull(report.rules.cursor);
        long mark = cursor.timeline.earliest(Point.of(now));
        long start =
                cursor.nextRange(new Progress(cursor.timeline.point(mark), null, true), now).first;
        if (start < mark) {
            findings.ok(
                    "back-dating",
                    "With the mark at today, an update starts at "
                            + cursor.timeline.point(start)
                            + ".");
        } else if (table.options().get("deletes.sweep-range").isPresent()) {
            findings.ok(
                    "back-dating",
                    "A sweep finds rows dated before the mark"
                            + (table.options().sweepInterval().isPresent()
                                    ? "."
                                    : ", so schedule run --sweep."));
        } else {
            findings.warning(
                    "back-dating",
                    "Nothing would catch a row that is entered with a date before the mark. %s cursor.lookback under options, or set deletes.sweep-range and schedule run --sweep."
                            .formatted(
                                    table.options().get("cursor.lookback").isPresent()
                                            ? "Lengthen"
                                            : "Set"));
        }
    }
}
