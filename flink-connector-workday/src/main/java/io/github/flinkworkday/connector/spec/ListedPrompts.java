package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions.PromptType;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.SourceSchema.PromptKind;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Incremental;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Judges the prompts that a table sends by those that the report's XSD lists. Workday may ignore a
 * prompt that it does not know, and answer with other rows than were asked for.
 *
 * <p>Many XSDs list no prompts although the report has some, so an empty list refuses nothing.
 */
@Internal
public final class ListedPrompts {

    private final ReportTable table;
    private final Map<String, PromptKind> listed;

    private ListedPrompts(ReportTable table, Map<String, PromptKind> listed) {
        this.table = table;
        this.listed = listed;
    }

    /**
     * As {@link #check}, but where {@code cursor.prompt-type} is not set, the table that is
     * returned takes it from the XSD.
     */
    static ReportTable fit(ReportTable table, Map<String, PromptKind> listed) {
        ReportTable typed = new ListedPrompts(table, listed).withListedType();
        check(typed, listed);
        return typed;
    }

    /**
     * @param listed the prompts of {@code ?xsd}
     * @throws WorkdayException if the table sends a prompt that is not listed, or of another type
     */
    public static void check(ReportTable table, Map<String, PromptKind> listed) {
        if (!listed.isEmpty()) {
            ListedPrompts prompts = new ListedPrompts(table, listed);
            prompts.requireListed();
            prompts.requireCursorType();
            prompts.refuseDatesForTimes();
        }
    }

    private ReportTable withListedType() {
        if (!table.shape.isIncremental() || table.hasPromptType) {
            return table;
        }
        PromptKind kind = listed.get(table.shape.cursor().startPrompt);
        if (kind != PromptKind.DATE && kind != PromptKind.DATE_TIME) {
            return table;
        }
        ChronoUnit unit = kind == PromptKind.DATE ? ChronoUnit.DAYS : ChronoUnit.SECONDS;
        return table.with(((Incremental) table.shape).withPromptsTaking(unit));
    }

    private void requireListed() {
        Set<String> sent = new TreeSet<>(table.endpoint.ownPrompts);
        sent.addAll(table.protocol.pasted().keySet());
        sent.removeIf(name -> !table.protocol.isPrompt(name));
        for (String prompt : sent) {
            // An instance prompt names its type of id, as in Company!WID.
            String alias = prompt.replaceFirst("!.*", "");
            if (!listed.containsKey(alias)
                    && !table.unlisted.contains(alias)
                    && !table.unlisted.contains(prompt)) {
                String hint = Errors.didYouMean(alias, listed.keySet());
                throw Errors.settings(
                        "The report's XSD lists no prompt %s, so Workday may ignore it and send other rows.%s If it is meant to be sent, name it in 'xsd.unlisted'.",
                        Errors.quote(alias),
                        hint.isEmpty() ? " It lists " + listed.keySet() + "." : hint);
            }
        }
    }

    private void requireCursorType() {
        if (!table.shape.isIncremental()) {
            return;
        }
        Cursor cursor = table.shape.cursor();
        PromptKind start = listed.get(cursor.startPrompt);
        PromptKind end = cursor.endPrompt == null ? start : listed.get(cursor.endPrompt);
        boolean takesDates = start == PromptKind.DATE || end == PromptKind.DATE;
        boolean takesTimes = start == PromptKind.DATE_TIME || end == PromptKind.DATE_TIME;
        if (takesDates && takesTimes) {
            throw Errors.settings(
                    "Of %s, one takes a date and the other a time, so they filter different fields. Check 'cursor.start-prompt' and 'cursor.end-prompt'.",
                    cursor.describePrompts());
        }
        Optional<String> column = table.shape.cursorColumn();
        if (takesTimes && column.isPresent() && !cursor.timeline.timestampCursor) {
            throw Errors.settings(
                            "The report takes a time for %s, but the cursor column %s is a DATE. Make the cursor the field with a time of day that is filtered, or no column if the report does not show it, and set 'cursor.prompt-type' to 'date-time'.",
                            cursor.describePrompts(), column.get())
                    .inColumn(column.get());
        }
        if (cursor.timeline.momentPrompts ? takesDates : takesTimes) {
            throw Errors.settings(
                    "The report takes a %s for %s, but would be sent a %s. Set 'cursor.prompt-type' to '%s'.",
                    takesTimes ? "time" : "date",
                    cursor.describePrompts(),
                    takesTimes ? "date" : "time",
                    takesTimes ? PromptType.DATE_TIME : PromptType.DATE);
        }
    }

    private void refuseDatesForTimes() {
        Map<String, String> pasted = table.protocol.pasted();
        pasted.keySet().removeAll(table.endpoint.ownPrompts);
        pasted.forEach(this::refuseDateForTime);
        // An expression's type may differ before and after the first mark, but not by the day.
        Instant now = Instant.now();
        Progress marked = new Progress(Point.of(now), null, false);
        table.shape.sharedPrompts(Progress.NONE, now).forEach(this::refuseDateForTime);
        table.shape.sharedPrompts(marked, now).forEach(this::refuseDateForTime);
        for (Axis axis : table.shape.axes) {
            if (listed.get(axis.prompt) == PromptKind.DATE_TIME
                    && (axis.dated || axis.listed.stream().anyMatch(Point::spellsDate))) {
                throw Errors.settings(
                        "The prompt %s takes a time, but would be sent dates. List times such as 2025-01-31T23:59:59-08:00 in '%s.values'.",
                        axis.prompt, axis.column == null ? "split" : "partition." + axis.column);
            }
        }
    }

    private void refuseDateForTime(String prompt, String value) {
        if (listed.get(prompt) == PromptKind.DATE_TIME && Point.spellsDate(value)) {
            throw Errors.settings(
                    "The prompt %s takes a time, but would be sent a date. Give it one, as in {timestamp(current_date())} or 2025-01-31T00:00:00-08:00.",
                    prompt);
        }
    }
}
