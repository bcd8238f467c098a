package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Point;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

import static java.util.Objects.requireNonNull;

/** Whether a report's prompts do what the file takes them to do. */
record PromptChecks(PipelineTable table, ReportTable report, Findings findings) {
    private static final String CHECK = "prompts";

    void names(List<String> declared) {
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
