package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/** The part of an update that is fixed when it begins. */
@Internal
public final class UpdatePlan implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Range SNAPSHOT_UNIT = new Range(0, 0);

    /** What an update is for. State stores the position of each constant. */
    public enum Kind {
        /** Reads from the mark, and moves it. */
        INCREMENT,
        /** Reads a given range. */
        BACKFILL,
        /** Reads a range so that what it lacks can be deleted. */
        SWEEP,
        /** A sweep from the first start, which also covers the rows without a cursor value. */
        FULL_SWEEP,
        /** Reads a report that has no cursor. */
        SNAPSHOT;

        /** Whether a key that such an update lacks is gone. */
        public boolean findsDeletes() {
            return this != INCREMENT && this != BACKFILL;
        }
    }

    public final Kind kind;
    public final Instant began;
    public final Progress before;
    public final Range units;
    public final Map<String, String> prompts;

    /**
     * Those to read, in this order. Empty while they are not chosen, which an update takes for all
     * that the rules give.
     */
    public final List<List<String>> partitions;

    public UpdatePlan(
            Kind kind,
            Instant began,
            Progress before,
            Range units,
            Map<String, String> prompts,
            List<List<String>> partitions) {
        this.kind = kind;
        this.began = began;
        this.before = before;
        this.units = units;
        this.prompts = prompts;
        this.partitions = partitions;
    }

    /** The next regular update, limited to the given cursor values. */
    public static UpdatePlan next(ReadRules rules, Progress progress, Instant now, Range limits) {
        Cursor cursor = rules.cursor;
        if (cursor == null) {
            return new UpdatePlan(
                    Kind.SNAPSHOT,
                    now,
                    progress,
                    SNAPSHOT_UNIT,
                    rules.sharedPrompts(progress, now),
                    rules.partitions(now));
        }
        Range values = cursor.nextRange(progress, now);
        boolean earliestYet =
                progress.firstStart == null
                        || values.first < cursor.timeline.earliest(progress.firstStart);
        Progress before =
                earliestYet
                        ? new Progress(
                                progress.mark,
                                cursor.timeline.point(values.first),
                                progress.promptsProved)
                        : progress;
        Range limited = values.intersect(limits);
        // The limits leave nothing of the range, but rows without a cursor value, or past an open
        // end, may still meet them.
        if (limited.isEmpty() && !values.isEmpty()) {
            limited = new Range(values.last, values.last);
        }
        return over(rules, Kind.INCREMENT, before, now, limited);
    }

    /** A sweep that looks back by a duration or, with null, over all. */
    public static UpdatePlan sweep(
            ReadRules rules, Progress progress, Instant now, @Nullable Duration lookingBack) {
        Range values = requireNonNull(rules.cursor).sweepRange(progress, now, lookingBack);
        return over(
                rules, lookingBack == null ? Kind.FULL_SWEEP : Kind.SWEEP, progress, now, values);
    }

    /** An update over the given cursor values. */
    public static UpdatePlan over(
            ReadRules rules, Kind kind, Progress progress, Instant now, Range values) {
        Timeline timeline = requireNonNull(rules.cursor).timeline;
        Range units =
                values.isEmpty()
                        ? new Range(1, 0)
                        : new Range(timeline.unitOf(values.first), timeline.unitOf(values.last));
        // A sweep or backfill gives current_offset() no value, or a prompt that uses it would hide
        // the rows before the mark.
        Progress offset = kind == Kind.INCREMENT ? progress : Progress.NONE;
        return new UpdatePlan(
                kind,
                now,
                progress,
                units,
                rules.sharedPrompts(offset, now),
                rules.partitions(now));
    }

    /** Reads these partitions and no other. Each has a value for each of the rules' axes. */
    public UpdatePlan withPartitions(List<List<String>> chosen) {
        ReadRules.requireFewEnough(chosen.size());
        if (chosen.isEmpty()) {
            throw Errors.settings(
                    "A list of a prompt's values is empty, so there is nothing to ask for. Check where they come from.");
        }
        if (chosen.stream().flatMap(List::stream).anyMatch(String::isBlank)) {
            throw Errors.settings(
                    "One of a prompt's values is empty, which would ask for the rows of all values. Check where they come from.");
        }
        return new UpdatePlan(
                kind,
                began,
                before,
                units,
                prompts,
                chosen.stream()
                        .map(List::copyOf)
                        .distinct()
                        .collect(Collectors.toUnmodifiableList()));
    }

    /** A piece of this update, which goes on from the given progress. */
    public UpdatePlan withUnits(Range piece, Progress progress) {
        return new UpdatePlan(kind, began, progress, piece, prompts, partitions);
    }

    /** The cursor values whose rows this update has all shown, once it is complete. */
    public Range covered(ReadRules rules) {
        Cursor cursor = rules.cursor;
        if (cursor == null) {
            return Range.ALL;
        }
        if (units.isEmpty()) {
            return units;
        }
        Range values = cursor.timeline.values(units);
        return cursor.isOpenEnded() && kind != Kind.BACKFILL
                ? new Range(values.first, Long.MAX_VALUE)
                : values;
    }

    /** Whether a row without a cursor value is gone if this update lacks it. */
    public boolean coversUndated() {
        return kind == Kind.SNAPSHOT || (kind == Kind.FULL_SWEEP && !units.isEmpty());
    }

    public String describe(ReadRules rules) {
        if (rules.cursor == null) {
            return rules.isPartitioned()
                    ? partitions.size() + (partitions.size() == 1 ? " partition" : " partitions")
                    : "the whole report";
        }
        return units.isEmpty()
                ? "nothing (the start is after the end)"
                : rules.cursor.timeline.describe(units);
    }

    public WindowRequest request(ReadRules rules, Window window) {
        Map<String, String> sent = new LinkedHashMap<>(prompts);
        for (int i = 0; i < rules.axes.size(); i++) {
            sent.put(rules.axes.get(i).prompt, window.partition.get(i));
        }
        String partition = rules.axes.isEmpty() ? "" : " for " + rules.describe(window.partition);
        Cursor cursor = rules.cursor;
        if (cursor == null) {
            String label = (rules.isPartitioned() ? "the rows" : "the whole report") + partition;
            return new WindowRequest(
                    label,
                    sent,
                    window.partition,
                    Range.ALL,
                    Range.ALL,
                    Range.ALL,
                    true,
                    !window.purpose.isProbe());
        }
        Timeline timeline = cursor.timeline;
        int margin = cursor.asksWider() || window.purpose.asksWider() ? 1 : 0;
        Range askedUnits = new Range(window.units.first - margin, window.units.last + margin);
        Range asked = timeline.values(askedUnits);
        Range kept = timeline.values(window.units);
        Range covered = covered(rules);
        boolean proof = window.purpose.isProbe();
        sent.put(cursor.startPrompt, timeline.prompt(askedUnits.first));
        if (cursor.endPrompt != null) {
            sent.put(cursor.endPrompt, timeline.prompt(askedUnits.last));
        } else {
            asked = new Range(asked.first, Long.MAX_VALUE);
            if (!proof) {
                kept =
                        new Range(
                                kept.first,
                                kind.findsDeletes() && rules.keyed ? Long.MAX_VALUE : covered.last);
            }
        }
        // A report that shows undated rows shows them in every window. Without a key to merge them,
        // only the first window keeps them.
        boolean keepsUndated =
                rules.keyed
                        || (window.purpose == Window.Purpose.ROWS
                                && window.units.first == units.first);
        // Without a cursor column, the row of a later update replaces the stored one, whatever
        // range that was read in.
        return new WindowRequest(
                timeline.describe(window.units) + partition,
                sent,
                window.partition,
                asked,
                kept,
                cursor.hasColumn() ? covered : Range.ALL,
                keepsUndated,
                !proof);
    }
}
