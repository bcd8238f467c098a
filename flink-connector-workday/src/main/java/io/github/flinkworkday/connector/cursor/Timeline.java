package io.github.flinkworkday.connector.cursor;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * Converts between three measures of time. A <b>point</b> is what people write. A <b>value</b> is
 * what the cursor column holds: days or milliseconds since 1970. A <b>tick</b> is the least step of
 * the prompts, a day or a second, and windows are made of whole ticks.
 */
@Internal
public final class Timeline implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final long SECONDS_PER_DAY = 86_400;

    public final ZoneId zone;
    public final boolean timestampCursor;
    public final boolean momentPrompts;

    public Timeline(ZoneId zone, boolean timestampCursor, boolean momentPrompts) {
        this.zone = zone;
        this.timestampCursor = timestampCursor;
        this.momentPrompts = momentPrompts;
    }

    /** The least value within a point. */
    public long earliest(Point point) {
        return timestampCursor
                ? point.toInstant(zone).toEpochMilli()
                : point.toDate(zone).toEpochDay();
    }

    /** The greatest value within a point: for a timestamp cursor, a date lasts until midnight. */
    public long latest(Point point) {
        return timestampCursor && point.isDate()
                ? earliest(point.plus(1, ChronoUnit.DAYS, zone)) - 1
                : earliest(point);
    }

    public Point point(long value) {
        return timestampCursor
                ? Point.of(Instant.ofEpochMilli(value))
                : Point.of(LocalDate.ofEpochDay(value));
    }

    long tick(long value) {
        return momentPrompts ? Math.floorDiv(value, 1000) : point(value).toDate(zone).toEpochDay();
    }

    /** All values within the ticks. */
    public Range values(Range ticks) {
        return new Range(earliest(pointAt(ticks.first)), earliest(pointAt(ticks.last + 1)) - 1);
    }

    /** How many ticks it takes to cover a duration. */
    long ticks(Duration duration) {
        long perTick = 1000 * (momentPrompts ? 1 : SECONDS_PER_DAY);
        return (duration.toMillis() + perTick - 1) / perTick;
    }

    long minus(long value, Duration duration) {
        return value - (timestampCursor ? duration.toMillis() : ticks(duration));
    }

    String prompt(long tick) {
        return pointAt(tick).toPrompt(zone);
    }

    public String describe(Range ticks) {
        return ticks.first == ticks.last
                ? prompt(ticks.first)
                : prompt(ticks.first) + " to " + prompt(ticks.last);
    }

    private Point pointAt(long tick) {
        return momentPrompts
                ? Point.of(Instant.ofEpochSecond(tick))
                : Point.of(LocalDate.ofEpochDay(tick));
    }
}
