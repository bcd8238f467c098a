package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.pipeline.file.Setting;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.Locale;

import static java.util.Objects.requireNonNullElse;

/**
 * What the {@code deletes.*} options say about reading again, and about the rows that turn out to
 * be gone.
 *
 * @param lookingBack present if the range is {@code BOUNDED}
 * @param interval present if the whole range is swept at once
 * @param keepRemoved null for ever
 */
@Internal
public record SweepOptions(
        Reach reach,
        @Nullable Duration lookingBack,
        @Nullable Duration interval,
        Fate purged,
        @Nullable Duration keepRemoved) {
    static final String RANGE = "deletes.sweep-range";
    static final String INTERVAL = "deletes.sweep-interval";
    static final String PURGED = "deletes.purged";
    static final String KEEP_REMOVED = "deletes.keep-removed";

    /** A snapshot must not outlast a purge in Workday by much. */
    private static final Duration KEPT_OF_A_SNAPSHOT = Duration.ofDays(35);

    /** The value of {@code deletes.sweep-range}. */
    @Internal
    public enum Reach {
        UNSET,
        ALL,
        BOUNDED,
        NONE
    }

    /** What becomes of an absent row that Workday may have purged. */
    @Internal
    public enum Fate {
        REMOVE,
        KEEP,
        ASK
    }

    static SweepOptions of(OptionSettings typed, Shape.Kind shape) {
        Setting range = typed.all.get(RANGE);
        Reach reach =
                range == null
                        ? Reach.UNSET
                        : is(range, "all")
                                ? Reach.ALL
                                : is(range, "none") ? Reach.NONE : Reach.BOUNDED;
        Duration lookingBack = null;
        if (range != null && reach == Reach.BOUNDED) {
            lookingBack = durationOf(RANGE, range, "all or none");
            if (shape == Shape.Kind.BY_HIDDEN_CURSOR
                    || (shape == Shape.Kind.PARTITIONED && typed.own.containsKey(RANGE))) {
                throw range.place()
                        .error(
                                RANGE
                                        + " must be all or none for a report with partitions, or with a cursor that is no column, since nothing tells which stored rows lie in a shorter range.");
            } else if (shape != Shape.Kind.BY_COLUMN) {
                reach = Reach.UNSET;
                lookingBack = null;
            }
        }
        Fate purged =
                typed.all.containsKey(PURGED)
                        ? Fate.valueOf(
                                typed.choice(PURGED, "keep", "remove").toUpperCase(Locale.ROOT))
                        : Fate.ASK;
        Duration interval = shape.isIncremental() ? typed.duration(INTERVAL).orElse(null) : null;
        return new SweepOptions(
                reach,
                lookingBack,
                interval,
                purged,
                keepRemoved(typed.all.get(KEEP_REMOVED), shape));
    }

    /** The days that regular sweeps may read. */
    public Days range(long today) {
        if (lookingBack != null) {
            return Days.ALL.from(today - lookingBack.plusDays(1).minusMillis(1).toDays());
        }
        return reach == Reach.NONE ? Days.NONE : Days.ALL;
    }

    /** How long a day may go unread. A sweep is not late on the day that it is due. */
    public Duration longestWait() {
        return requireNonNullElse(interval, SweepSchedule.BOUND).plusDays(1);
    }

    @Nullable
    private static Duration keepRemoved(@Nullable Setting kept, Shape.Kind shape) {
        if (kept == null) {
            return shape == Shape.Kind.SNAPSHOT ? KEPT_OF_A_SNAPSHOT : null;
        }
        return is(kept, "forever") ? null : durationOf(KEEP_REMOVED, kept, "forever");
    }

    private static Duration durationOf(String key, Setting setting, String words) {
        return Durations.parse(setting.value())
                .orElseThrow(
                        () ->
                                setting.place()
                                        .error(
                                                "%s must be a duration, such as 90 d, or %s; not %s."
                                                        .formatted(key, words, setting.value())));
    }

    private static boolean is(Setting setting, String word) {
        return setting.value().strip().equalsIgnoreCase(word);
    }
}
