package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a report is cut into requests. It says what to read next, which stored rows a read speaks
 * for, and which version of a key wins.
 */
@Internal
public abstract class Shape implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final int MOST_PARTITIONS = 100_000;

    /** One for each subclass. The options tell it before the columns are known. */
    public enum Kind {
        SNAPSHOT,
        PARTITIONED,
        BY_COLUMN,
        BY_HIDDEN_CURSOR;

        /** Whether an update goes on from a mark. */
        public boolean isIncremental() {
            return this == BY_COLUMN || this == BY_HIDDEN_CURSOR;
        }
    }

    /** Which of a stored and a read version of one key stays. */
    public enum Winner {
        LAST_READ,
        /** The later one by the cursor, unless a read that covers it shows that it is gone. */
        LATEST_BY_CURSOR,
        GREATEST_SEQUENCE
    }

    /** Names some of a table's rows in the terms of whoever stores them. */
    public interface StoredRows<T> {
        T all();

        T none();

        T inPartitions(List<String> columns, List<List<String>> values);

        /** A null bound is none. */
        T between(String column, @Nullable Point first, @Nullable Point last);

        /** A result of {@link #between}, and the rows without a value in its column. */
        T withUndated(T range);
    }

    /** The cursor values among which a row came. Both are null if every read shows it. */
    public interface Span {
        @Nullable
        Point first();

        @Nullable
        Point last();
    }

    public final Prompts prompts;
    public final ZoneId zone;

    /** The partition columns in the order of their names, or the split prompt, or nothing. */
    public final List<Axis> axes;

    /** Whether a key merges the rows that two requests both return. */
    final boolean keyed;

    Shape(Prompts prompts, boolean keyed) {
        this.keyed = keyed;
        this.prompts = prompts;
        this.zone = prompts.zone;
        this.axes = prompts.axes;
    }

    public abstract Kind kind();

    public boolean isIncremental() {
        return kind().isIncremental();
    }

    /** Only if it {@link #isIncremental}. */
    public Cursor cursor() {
        throw new IllegalStateException("A report that is read whole has no cursor");
    }

    /** Whether the cursor's values are instants, and not dates. */
    public boolean hasTimestampCursor() {
        return isIncremental() && cursor().timeline.timestampCursor;
    }

    public Optional<String> cursorColumn() {
        return Optional.empty();
    }

    public List<String> partitionColumns() {
        return List.of();
    }

    public Optional<String> splitPrompt() {
        return axes.stream()
                .filter(axis -> axis.column == null)
                .map(axis -> axis.prompt)
                .findFirst();
    }

    /** Whether a range can be asked for in pieces. */
    public boolean takesWindows() {
        return false;
    }

    public Winner winner() {
        return Winner.LAST_READ;
    }

    /** The next regular update. */
    public UpdatePlan next(Progress progress, Instant now) {
        return next(progress, now, Range.ALL);
    }

    /** The next regular update, limited to the given cursor values. */
    public abstract UpdatePlan next(Progress progress, Instant now, Range limits);

    /** An update that finds deletes, looking back by a duration or, with null, over all. */
    public abstract UpdatePlan sweep(
            Progress progress, Instant now, @Nullable Duration lookingBack);

    /** An update of a given range. Without an end, it ends where a regular update does. */
    public abstract UpdatePlan between(
            UpdatePlan.Kind kind, Progress progress, Instant now, Point from, @Nullable Point to);

    /**
     * A backfill from the first load's start until an increment begins, if there is room for one.
     */
    public Optional<UpdatePlan> historyBefore(UpdatePlan increment) {
        return Optional.empty();
    }

    /** As few backfills as read these spans and nothing else, oldest first. */
    public List<UpdatePlan> backfills(
            Collection<? extends Span> spans, Progress progress, Instant now) {
        return List.of();
    }

    /**
     * One backfill of all that was ever loaded before an increment, of that, and of these spans.
     */
    public abstract UpdatePlan backfillOfAll(
            UpdatePlan increment, Collection<? extends Span> spans, Progress progress);

    /** What to ask for one window of a plan. */
    public abstract WindowRequest request(UpdatePlan plan, Window window);

    /** The cursor values whose rows an update has all shown, once it is complete. */
    public abstract Range covered(UpdatePlan plan);

    /** The stored rows that a complete read has seen, if they are still there. */
    public abstract <T> T speaksFor(UpdatePlan plan, StoredRows<T> rows);

    /** The stored rows that are not dated after a read's range. */
    public <T> T notAfter(UpdatePlan plan, StoredRows<T> rows) {
        return rows.all();
    }

    /**
     * The greatest cursor value, in days or milliseconds, that is loaded already or within a day of
     * now.
     */
    public long lastAwaited(UpdatePlan plan) {
        return Long.MAX_VALUE;
    }

    /** Whether a read shows a row that is where it was. */
    public boolean covers(UpdatePlan plan, Span span) {
        return true;
    }

    /** Whether a read reaches from the first load's start to the end of a regular update. */
    public boolean coversHistory(UpdatePlan plan, Progress progress, Instant now) {
        return true;
    }

    /** The least cursor value of a plan's range, if there is a cursor. */
    public Optional<Point> startOf(UpdatePlan plan) {
        return Optional.empty();
    }

    /** The greatest one. */
    public Optional<Point> endOf(UpdatePlan plan) {
        return Optional.empty();
    }

    /** Where sweeps of all must begin once a read is stored. */
    @Nullable
    public Point firstStartAfter(UpdatePlan plan, Progress reached) {
        return reached.firstStart;
    }

    /** Whether a first update would start later, the later it is made. */
    public boolean hasRollingStart(@Nullable Point initialOffset, Instant now) {
        return false;
    }

    /** What a plan reads, for people. */
    public abstract String describe(UpdatePlan plan);

    /** The prompts that all requests of one update share. One that is NULL is left out. */
    public abstract Map<String, String> sharedPrompts(Progress progress, Instant now);

    /** The mark that an increment's windows justify, if all before a unit are read. */
    @Nullable
    Point markAfter(UpdatePlan plan, ReadWindows read, long firstUnread) {
        return plan.before.mark;
    }

    /**
     * One request for where an edited row may be: from today or the increment's end on. Only if it
     * {@link #isIncremental}.
     */
    public UpdatePlan closing(Progress progress, Instant now) {
        throw new IllegalStateException("A report that is read whole needs no closing request");
    }
}
