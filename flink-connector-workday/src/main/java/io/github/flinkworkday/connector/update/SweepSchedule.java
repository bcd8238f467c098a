package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * Which stored days are read again, and when. It is a value, and has no clock.
 *
 * <ol>
 *   <li>The 14 days before the increment's start are read daily.
 *   <li>The rest of the last 90 are read in a week, and all older ones in 28 days. Each of these
 *       tiers has a pointer that goes round, so that its share is one range.
 *   <li>Days that are <i>owed</i> are read at once.
 * </ol>
 *
 * <p>A day that ages out of the last 90 may wait for both rounds, which gives {@link #BOUND}.
 */
@Internal
public final class SweepSchedule {
    /** With a sweep every day or every week, no stored day goes unread for longer. */
    public static final Duration BOUND = Duration.ofDays(35);

    /** A day's shares are at least so many stored rows' worth, so a small table is read whole. */
    public static final long LEAST_ROWS = 10_000;

    /** How far on either side of its stored day an absent key is looked for. */
    public static final int CLOSING_DAYS = 30;

    private static final long NEVER = Integer.MIN_VALUE;

    /** Of a table that has not been compared with its report. */
    public static final SweepSchedule NONE =
            new SweepSchedule(NEVER, new Pointers(NEVER, NEVER), Days.NONE, new TreeMap<>());

    private static final String VERSION = "1";
    private static final int DAILY = 14;
    private static final int WEEKLY = 90;
    private static final int WEEK = 7;
    private static final int ROUND = 28;
    private static final int DAILY_PARTITIONS = 3;

    private final long sweptOn;
    private final Pointers pointers;
    private final Days owed;

    /** When the days from each key up to the next were last read. */
    private final NavigableMap<Long, Instant> readAt;

    private SweepSchedule(
            long sweptOn, Pointers pointers, Days owed, NavigableMap<Long, Instant> readAt) {
        this.sweptOn = sweptOn;
        this.pointers = pointers;
        this.owed = owed;
        this.readAt = readAt;
    }

    /** Where the next share of each tier begins. */
    private static final class Pointers {
        final long weekly;
        final long old;

        Pointers(long weekly, long old) {
            this.weekly = weekly;
            this.old = old;
        }
    }

    /** What one sweep reads. */
    @Internal
    public static final class Share {
        public final Days days;
        private final long today;
        private final Pointers next;

        private Share(Days days, long today, Pointers next) {
            this.days = days;
            this.today = today;
            this.next = next;
        }
    }

    /**
     * Whether an absent row may have been purged by age, which only a person can tell from a
     * delete.
     *
     * @param oldestRemaining the day of the report's oldest row, or of any that is earlier than
     *     this one
     */
    public static boolean mayBePurged(long day, long oldestRemaining) {
        return day <= oldestRemaining;
    }

    /** After a read of everything, such as a first load. */
    public static SweepSchedule afterReadingAll(long today, Instant began) {
        return new SweepSchedule(
                today, NONE.pointers, Days.NONE, new TreeMap<>(Map.of(NEVER, began)));
    }

    public boolean hasSweptOn(long today) {
        return sweptOn == today;
    }

    public Days owed() {
        return owed;
    }

    /** Makes the next sweep read these days too, even if today's is done. */
    public SweepSchedule owing(Days days) {
        return new SweepSchedule(sweptOn, pointers, owed.plus(days), readAt);
    }

    /**
     * The shares of all days since the last sweep.
     *
     * @param loaded the days that may be swept
     * @param incrementStart the first day of the increment that has just been read
     */
    public Share share(Days loaded, long incrementStart, long today, long storedRows) {
        Days behind = loaded.upTo(incrementStart - 1);
        if (hasSweptOn(today)) {
            return only(owed, today);
        } else if (storedRows <= LEAST_ROWS) {
            return only(behind.plus(owed), today);
        }
        Days daily = behind.from(incrementStart - DAILY);
        Days weekly = behind.minus(daily).from(today - WEEKLY);
        Days old = behind.minus(daily).minus(weekly);
        long leastDays =
                Math.min(behind.count(), ceilDivide(LEAST_ROWS * loaded.count(), storedRows));
        // The share that ends a round is a short one, so a round's count of shares may not suffice.
        Days days =
                daily.plus(sharesDue(today) >= WEEK ? weekly : Days.NONE)
                        .plus(sharesDue(today) >= ROUND ? old : Days.NONE);
        Pointers at = pointers;
        for (long shares = 0; shares < sharesDue(today) || days.count() < leastDays; shares++) {
            long most = shares < sharesDue(today) ? behind.count() : leastDays - days.count();
            Days ofWeekly = next(weekly, at.weekly, WEEK).oldest(most);
            Days ofOld = next(old, at.old, ROUND).oldest(most);
            days = days.plus(ofWeekly).plus(ofOld);
            at = new Pointers(after(ofWeekly, weekly), after(ofOld, old));
        }
        return new Share(days.plus(owed), today, at);
    }

    /** The same for the positions of partitions that no regular update reads. */
    public Share shareOfPartitions(Days positions, long today) {
        if (hasSweptOn(today)) {
            return only(owed.alsoIn(positions), today);
        }
        Days old = positions.oldest(positions.count() - DAILY_PARTITIONS);
        Days chosen =
                sharesDue(today) >= ROUND
                        ? positions
                        : positions.minus(old).plus(owed.alsoIn(positions));
        long at = pointers.old;
        for (long shares = 0; shares < sharesDue(today); shares++) {
            Days share = next(old, at, ROUND);
            chosen = chosen.plus(share);
            at = after(share, old);
        }
        return new Share(chosen, today, new Pointers(pointers.weekly, at));
    }

    /** A share that the caller has chosen. It moves no pointer. */
    public Share only(Days days, long today) {
        return new Share(days, today, pointers);
    }

    /** For a report that can't be cut by date, and so is swept whole. */
    public boolean isWholeDue(long today, long storedRows) {
        return Math.abs(today - sweptOn) >= (storedRows <= LEAST_ROWS ? 1 : WEEK);
    }

    /** After these days were read whole, and what they lacked was dealt with. */
    public SweepSchedule afterReading(Days days, Instant began) {
        NavigableMap<Long, Instant> times = new TreeMap<>(readAt);
        times.putIfAbsent(NEVER, Instant.EPOCH);
        for (Days run : days.runs()) {
            times.put(run.last() + 1, times.floorEntry(run.last() + 1).getValue());
            times.subMap(run.first(), run.last() + 1).clear();
            times.put(run.first(), began);
        }
        return new SweepSchedule(sweptOn, pointers, owed.minus(days), times);
    }

    /** After all of a share was read. Until then it stays due. */
    public SweepSchedule after(Share share) {
        return new SweepSchedule(share.today, share.next, Days.NONE, readAt);
    }

    /** The time since which each of these days has been read, if each has. */
    public Optional<Instant> checkedAt(Days days) {
        if (readAt.isEmpty()) {
            return Optional.empty();
        }
        return days.runs().stream()
                .flatMap(
                        run ->
                                readAt
                                        .subMap(readAt.floorKey(run.first()), run.last() + 1)
                                        .values()
                                        .stream())
                .min(Comparator.naturalOrder())
                .filter(Instant.EPOCH::isBefore);
    }

    /** A stored format, which {@link #parse} reads. */
    @Override
    public String toString() {
        String times =
                readAt.entrySet().stream()
                        .map(read -> read.getKey() + "@" + read.getValue().getEpochSecond())
                        .collect(joining(","));
        return Stream.of(VERSION, sweptOn, pointers.weekly, pointers.old, owed, times)
                .map(String::valueOf)
                .collect(joining(";"));
    }

    public static SweepSchedule parse(String text) {
        String[] parts = text.split(";", -1);
        if (!parts[0].equals(VERSION)) {
            throw Errors.settings(
                    "The sweeps were scheduled by a newer release (format %s). Upgrade this one.",
                    parts[0]);
        }
        NavigableMap<Long, Instant> times = new TreeMap<>();
        Stream.of(parts[5].split(","))
                .filter(read -> !read.isEmpty())
                .map(read -> read.split("@"))
                .forEach(
                        read ->
                                times.put(
                                        Long.valueOf(read[0]),
                                        Instant.ofEpochSecond(Long.parseLong(read[1]))));
        return new SweepSchedule(
                Long.parseLong(parts[1]),
                new Pointers(Long.parseLong(parts[2]), Long.parseLong(parts[3])),
                Days.parse(parts[4]),
                times);
    }

    private long sharesDue(long today) {
        return Math.max(1, Math.min(ROUND, today - sweptOn));
    }

    /** The end of a tier moves on by a day each day, which a share makes up for. */
    private static Days next(Days tier, long pointer, int round) {
        Days ahead = tier.from(pointer);
        return (ahead.isEmpty() ? tier : ahead).oldest(ceilDivide(tier.count(), round) + 1);
    }

    private static long after(Days share, Days tier) {
        return share.isEmpty() || share.last() == tier.last() ? NEVER : share.last() + 1;
    }

    private static long ceilDivide(long dividend, long divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}
