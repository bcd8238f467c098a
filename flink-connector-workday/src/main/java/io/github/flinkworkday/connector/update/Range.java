package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.Objects;

/** Whole numbers from first to last, both included: units or cursor values. */
@Internal
public final class Range implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Stands for the cursor value of a row that has none. It sorts first. */
    public static final long NO_VALUE = Long.MIN_VALUE;

    /** Every cursor value, and the lack of one. */
    public static final Range ALL = new Range(NO_VALUE, Long.MAX_VALUE);

    public static final Range NONE = new Range(1, 0);

    public final long first;
    public final long last;

    public Range(long first, long last) {
        this.first = first;
        this.last = last;
    }

    public boolean contains(long value) {
        return first <= value && value <= last;
    }

    boolean includes(Range other) {
        return intersect(other).equals(other);
    }

    public boolean isEmpty() {
        return first > last;
    }

    public long length() {
        return last - first + 1;
    }

    public Range intersect(Range other) {
        return new Range(Math.max(first, other.first), Math.min(last, other.last));
    }

    /** The least range that holds both. */
    public Range span(Range other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        return new Range(Math.min(first, other.first), Math.max(last, other.last));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Range
                && ((Range) other).first == first
                && ((Range) other).last == last;
    }

    @Override
    public int hashCode() {
        return Objects.hash(first, last);
    }

    @Override
    public String toString() {
        return "[" + first + ", " + last + "]";
    }
}
