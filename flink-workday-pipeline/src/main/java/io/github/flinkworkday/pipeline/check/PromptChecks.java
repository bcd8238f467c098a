package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/** Whether a report's prompts do what the file takes them to do. */
record PromptChecks(PipelineTable table, ReportTable report, Findings findings) {
    private static final String CHECK = "prompts";
    private static final Point LONG_BEFORE = Point.of(LocalDate.of(1971, 1, 1));
    private static final Point LONG_AFTER = Point.of(LocalDate.of(2199, 1, 1));

    void names(Map<String, ReportSchema.PromptKind> kinds) {
        Cursor cursor = report.rules.cursor;
        if (cursor != null
                && !cursor.timeline.momentPrompts
                && kinds.get(cursor.startPrompt) == ReportSchema.PromptKind.DATE_TIME) {
            findings.warning(
                    CHECK,
                    "%s takes a time, and is sent a date. Set cursor.prompt-type: date-time under options."
                            .formatted(cursor.startPrompt));
        }
        Set<String> declared = kinds.keySet();
        List<String> sent = new ArrayList<>(report.endpoint.ownPrompts);
        sent.addAll(report.endpoint.url.decodedParameters().keySet());
        sent.stream()
                .map(prompt -> prompt.replaceFirst("!.*", ""))
                .distinct()
                .sorted()
                .filter(
                        prompt ->
                                !declared.isEmpty()
                                        && !declared.contains(prompt)
                                        && !prompt.equals("format"))
                .forEach(
                        prompt ->
                                findings.warning(
                                        CHECK,
                                        "The XSD lists no prompt "
                                                + prompt
                                                + ", and Workday may ignore it."
                                                + Wording.hint(prompt, declared)));
    }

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
                throw cursor.leavesOutABound(String.valueOf(cursor.timeline.point(value)));
            }
        }
        findings.ok(
                CHECK,
                "The report filters %s by %s, and loses no row at a bound."
                        .formatted(cursor.column(), cursor.describePrompts()));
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

    void partitions(int listed, Sample sample) {
        sample.ignoredPrompts()
                .warning()
                .ifPresentOrElse(
                        warning -> findings.warning(CHECK, warning),
                        () ->
                                findings.ok(
                                        CHECK,
                                        "There are %s. The first and the last were read."
                                                .formatted(Wording.count(listed, "partition"))));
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
                    "Nothing would catch a row that is entered with a date before the mark. Set cursor.lookback under options, or deletes.sweep-range and schedule run --sweep.");
        }
    }
}
