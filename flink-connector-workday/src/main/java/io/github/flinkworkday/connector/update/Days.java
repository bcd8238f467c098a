package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** A set of days, counted from 1970. The partitions of a list go by their positions instead. */
@Internal
public final class Days {
    public static final Days NONE = new Days(List.of());

    /** The years 1 to 9999. */
    public static final Days ALL =
            of(LocalDate.of(1, 1, 1).toEpochDay(), LocalDate.of(9999, 12, 31).toEpochDay());

    /** In order, and no two touch. */
    private final List<Range> runs;

    private Days(List<Range> runs) {
        this.runs = runs;
    }

    /** Both are included. Empty if the first is after the last. */
    public static Days of(long first, long last) {
        return first > last ? NONE : new Days(List.of(new Range(first, last)));
    }

    public static Days of(Collection<Long> days) {
        return joined(days.stream().map(day -> new Range(day, day)));
    }

    /** Reads what {@link #toString} writes. */
    public static Days parse(String text) {
        return joined(
                Stream.of(text.split(","))
                        .filter(run -> !run.isEmpty())
                        .map(run -> run.split("~"))
                        .map(ends -> new Range(Long.parseLong(ends[0]), Long.parseLong(ends[1]))));
    }

    public boolean isEmpty() {
        return runs.isEmpty();
    }

    public long count() {
        return runs.stream().mapToLong(Range::length).sum();
    }

    public long first() {
        return runs.get(0).first;
    }

    public long last() {
        return runs.get(runs.size() - 1).last;
    }

    public boolean contains(long day) {
        return runs.stream().anyMatch(run -> run.contains(day));
    }

    /** Each unbroken run of days, oldest first. */
    public List<Days> runs() {
        return runs.stream().map(run -> of(run.first, run.last)).collect(Collectors.toList());
    }

    public Days plus(Days other) {
        return joined(Stream.concat(runs.stream(), other.runs.stream()));
    }

    public Days minus(Days other) {
        Days rest = this;
        for (Range run : other.runs) {
            rest = rest.upTo(run.first - 1).plus(rest.from(run.last + 1));
        }
        return rest;
    }

    public Days alsoIn(Days other) {
        return minus(minus(other));
    }

    public Days from(long first) {
        return within(new Range(first, Long.MAX_VALUE));
    }

    public Days upTo(long last) {
        return within(new Range(Long.MIN_VALUE, last));
    }

    /** So many of them, or all if there are fewer. */
    public Days oldest(long count) {
        long left = count;
        for (Range run : runs) {
            if (run.length() >= left) {
                return upTo(run.first + left - 1);
            }
            left -= run.length();
        }
        return this;
    }

    /** These, and so many on either side of each. */
    public Days widened(long margin) {
        return joined(runs.stream().map(run -> new Range(run.first - margin, run.last + margin)));
    }

    /** These, with the shortest gaps filled until at most so many runs are left. */
    public Days inRuns(int most) {
        if (runs.size() <= most) {
            return this;
        }
        Stream<Range> shortestGaps =
                of(first(), last()).minus(this).runs.stream()
                        .sorted(Comparator.comparingLong(Range::length))
                        .limit(runs.size() - most);
        return plus(joined(shortestGaps));
    }

    private Days within(Range bounds) {
        return joined(runs.stream().map(bounds::intersect));
    }

    private static Days joined(Stream<Range> ranges) {
        List<Range> oldestFirst =
                ranges.filter(range -> !range.isEmpty())
                        .sorted(Comparator.comparingLong(range -> range.first))
                        .collect(Collectors.toList());
        Deque<Range> runs = new ArrayDeque<>();
        for (Range range : oldestFirst) {
            boolean touchesLast = !runs.isEmpty() && range.first <= runs.getLast().last + 1;
            runs.addLast(touchesLast ? runs.removeLast().span(range) : range);
        }
        return new Days(List.copyOf(runs));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Days && runs.equals(((Days) other).runs);
    }

    @Override
    public int hashCode() {
        return runs.hashCode();
    }

    /** A stored format. */
    @Override
    public String toString() {
        return runs.stream().map(run -> run.first + "~" + run.last).collect(joining(","));
    }
}
