package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The part of an update that is fixed when it begins. */
@Internal
public final class UpdatePlan implements Serializable {
    private static final long serialVersionUID = 1L;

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
        SNAPSHOT,
        /** Looks for absent keys from a day on, far into the future. It loads no row. */
        CLOSING;

        /** Whether a key that such an update lacks is gone. */
        public boolean findsDeletes() {
            return this != INCREMENT && this != BACKFILL && this != CLOSING;
        }
    }

    public final Kind kind;
    public final Instant began;
    public final Progress before;
    public final Range units;
    public final Map<String, String> prompts;

    /**
     * Those to read, in this order. Empty while they are not chosen, which an update takes for all
     * that the shape gives.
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

    /** Reads these partitions and no other. Each has a value for each of the shape's axes. */
    public UpdatePlan withPartitions(List<List<String>> chosen) {
        Axis.requireFewEnough(chosen.size());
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

    /** Whether it reads nothing. */
    public boolean isEmpty() {
        return units.isEmpty();
    }

    /** In units. */
    public long length() {
        return units.length();
    }

    /** So many of this update's units after the skipped ones, going on from the given progress. */
    public UpdatePlan part(long skipped, long length, Progress progress) {
        Range piece =
                length == 0
                        ? Range.NONE
                        : new Range(units.first + skipped, units.first + skipped + length - 1);
        return new UpdatePlan(kind, began, progress, piece, prompts, partitions);
    }

    /** The same update, with other values for some prompts. */
    public UpdatePlan sending(Map<String, String> values) {
        Map<String, String> sent = new LinkedHashMap<>(prompts);
        sent.putAll(values);
        return new UpdatePlan(kind, began, before, units, sent, partitions);
    }

    /** Whether a row without a cursor value is gone if this update lacks it. */
    public boolean coversUndated() {
        return kind == Kind.SNAPSHOT || (kind == Kind.FULL_SWEEP && !units.isEmpty());
    }
}
