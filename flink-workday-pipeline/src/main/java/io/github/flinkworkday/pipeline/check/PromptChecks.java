package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.settings.ReportOptions;
import io.github.flinkworkday.pipeline.settings.SweepOptions;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Whether a report's prompts do what the file takes them to do. */
final class PromptChecks {
    private static final String CHECK = "prompts";

    /** As many partitions as the first commit of a run compares. */
    private static final int MOST_COMPARED = 32;

    private static final LocalDate LONG_BEFORE = LocalDate.of(1971, 1, 1);
    private static final LocalDate LONG_AFTER = LocalDate.of(2199, 1, 1);

    private final PreparedUpdate update;
    private final ReportOptions options;
    private final Shape shape;
    private final Sampler sampler;
    private final Findings findings;

    PromptChecks(PreparedUpdate update, Sampler sampler, Findings findings) {
        this.update = update;
        this.options = update.table().options();
        this.shape = update.shape();
        this.sampler = sampler;
        this.findings = findings;
    }

    void of(Sample sample) {
        switch (shape.kind()) {
            case BY_COLUMN -> {
                bounds(sample);
                backDating();
            }
            case BY_HIDDEN_CURSOR -> hiddenCursor(sample);
            case PARTITIONED -> partitions(sample);
            case SNAPSHOT -> {}
        }
    }

    /**
     * Asks for one day at a time: an ignored prompt brings other days, and an exclusive one none.
     */
    private void bounds(Sample sample) {
        String column = shape.cursorColumn().orElseThrow();
        if (sample.bounds().isEmpty()) {
            findings.warning(
                    CHECK,
                    "No row has a %s in the range, so %s could not be tried."
                            .formatted(column, shape.cursor().describePrompts()));
            return;
        }
        for (Point bound : sample.bounds()) {
            if (sampler.at(bound).bounds().isEmpty()) {
                throw whyNoRowsAt(bound, column);
            }
        }
        findings.ok(
                CHECK,
                "The report filters %s by %s, and loses no row at a bound."
                        .formatted(column, shape.cursor().describePrompts()));
    }

    /** Only prompts that give a day's rows for the days around it leave out a bound. */
    private RuntimeException whyNoRowsAt(Point point, String column) {
        if (!shape.cursor().asksWider) {
            LocalDate day = point.toDate(shape.zone);
            Point before = startOf(day.minusDays(1));
            Point after = startOf(day.plusDays(1));
            // If the prompts filter a date that is a day off, one of these fails for a stray row.
            sampler.at(before);
            sampler.at(after);
            if (sampler.between(before, after).spans(point)) {
                return shape.cursor().leavesOutABound(point.toString());
            }
        }
        return shape.cursor().filtersAnotherField(column, point.toString());
    }

    private Point startOf(LocalDate day) {
        return Point.of(day.atStartOfDay(shape.zone).toInstant());
    }

    /** No row shows what was filtered, so only ranges in which nothing can have happened tell. */
    private void hiddenCursor(Sample sample) {
        String unseen =
                " The report does not show what they filter, so it is unknown whether every edit moves that field. A row that is edited without, or deleted, stays as it is until the next sweep.";
        List<String> ignored = new ArrayList<>();
        if (sampler.at(startOf(LONG_AFTER)).rows() > 0) {
            ignored.add(shape.cursor().startPrompt);
        }
        if (shape.takesWindows() && sampler.at(startOf(LONG_BEFORE)).rows() > 0) {
            ignored.add(shape.cursor().endPrompt);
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
                            .formatted(shape.cursor().describePrompts()));
        } else {
            findings.ok(
                    CHECK,
                    "The report's rows depend on %s.%s"
                            .formatted(shape.cursor().describePrompts(), unseen));
        }
    }

    /** Reads no more of the next commit's partitions than it takes to see each prompt heeded. */
    private void partitions(Sample sample) {
        List<UpdateStatus> evidence = new ArrayList<>(List.of(sample.status()));
        int read = sampler.partitions().size();
        List<List<String>> due = update.plan().partitions;
        for (List<String> partition : due.subList(0, Math.min(MOST_COMPARED, due.size()))) {
            if (!sampler.partitions().contains(partition)
                    && couldProveAPrompt(partition, due.get(0), evidence)) {
                evidence.add(sampler.of(partition).status());
                read++;
            }
        }
        UpdateStatus.requireHeeded(evidence, shape, axis -> loadedValues(axis) < 2);
        findings.ok(
                CHECK,
                "There are %s, of which %d were read."
                        .formatted(Wording.count(update.listed().size(), "partition"), read));
    }

    /** A run proves a prompt only until the table has a second value of it. */
    private long loadedValues(Axis axis) {
        int position = shape.axes.indexOf(axis);
        return update.listed().stream()
                .filter(update.coverage()::has)
                .map(partition -> partition.get(position))
                .distinct()
                .count();
    }

    /** Whether it differs from the first in one prompt alone, which is still in doubt. */
    private boolean couldProveAPrompt(
            List<String> partition, List<String> first, List<UpdateStatus> evidence) {
        List<Axis> differing =
                IntStream.range(0, first.size())
                        .filter(at -> !partition.get(at).equals(first.get(at)))
                        .mapToObj(shape.axes::get)
                        .toList();
        return differing.size() == 1
                && !differing.get(0).mayRepeat
                && !UpdateStatus.showHeeded(evidence, shape, differing.get(0));
    }

    private void backDating() {
        Optional<Point> start = shape.cursor().startBehindMark(update.plan().began);
        if (start.isPresent()) {
            findings.ok(
                    "back-dating",
                    "With the mark at today, an update starts at " + start.get() + ".");
        } else if (options.sweeps().reach() != SweepOptions.Reach.NONE) {
            findings.ok("back-dating", "Sweeps find rows dated before the mark.");
        } else {
            findings.warning(
                    "back-dating",
                    "Nothing would catch a row that is entered with a date before the mark. %s cursor.lookback under options, or remove deletes.sweep-range: none."
                            .formatted(
                                    options.get("cursor.lookback").isPresent()
                                            ? "Lengthen"
                                            : "Set"));
        }
    }
}
