package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;

/**
 * Converts between three measures of time. A <b>point</b> is what people write. A <b>value</b> is
 * what the cursor column holds: days or milliseconds since 1970. A <b>unit</b> is the least step
 * that the prompts can express, a day or a second, and windows are made of whole units.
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

    long unitOf(long value) {
        return momentPrompts ? Math.floorDiv(value, 1000) : point(value).toDate(zone).toEpochDay();
    }

    /** All values within the units. */
    public Range values(Range units) {
        return new Range(earliest(pointAt(units.first)), earliest(pointAt(units.last + 1)) - 1);
    }

    /** How many units it takes to cover a duration. */
    long unitsIn(Duration duration) {
        long perUnit = 1000 * (momentPrompts ? 1 : SECONDS_PER_DAY);
        return (duration.toMillis() + perUnit - 1) / perUnit;
    }

    long minus(long value, Duration duration) {
        return value - (timestampCursor ? duration.toMillis() : unitsIn(duration));
    }

    String prompt(long unit) {
        return pointAt(unit).toPrompt(zone);
    }

    public String describe(Range units) {
        return units.first == units.last
                ? prompt(units.first)
                : prompt(units.first) + " to " + prompt(units.last);
    }

    private Point pointAt(long unit) {
        return momentPrompts
                ? Point.of(Instant.ofEpochSecond(unit))
                : Point.of(LocalDate.ofEpochDay(unit));
    }
}
