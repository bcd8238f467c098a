package io.github.flinkworkday.connector.update.expression;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A date or an instant: the value of an expression, and of the mark. */
@Internal
public final class Point implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern DATE =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(Z|[+-]\\d\\d:\\d\\d)?");

    private final boolean date;
    private final long daysOrMillis;

    private Point(boolean date, long daysOrMillis) {
        this.date = date;
        this.daysOrMillis = daysOrMillis;
    }

    public static Point of(LocalDate day) {
        return new Point(true, day.toEpochDay());
    }

    public static Point of(Instant instant) {
        return new Point(false, instant.toEpochMilli());
    }

    /**
     * Reads a date, or a date and time. The zone serves a time that has no offset.
     *
     * @throws DateTimeException if the text is neither
     */
    public static Point parse(String text, ZoneId zone) {
        Matcher day = DATE.matcher(text.strip());
        if (day.matches()) {
            return of(LocalDate.parse(day.group(1)));
        }
        TemporalAccessor parsed =
                DateTimeFormatter.ISO_DATE_TIME.parseBest(
                        text.strip().replace(' ', 'T'), OffsetDateTime::from, LocalDateTime::from);
        if (LocalDate.from(parsed).getYear() < 0 || LocalDate.from(parsed).getYear() > 9999) {
            throw new DateTimeException("The year is out of range");
        }
        return of(
                parsed instanceof LocalDateTime
                        ? ((LocalDateTime) parsed).atZone(zone).toInstant()
                        : Instant.from(parsed));
    }

    /** Whether a text has the form of a date without a time of day. */
    public static boolean spellsDate(String text) {
        return DATE.matcher(text.strip()).matches();
    }

    public boolean isDate() {
        return date;
    }

    public LocalDate toDate(ZoneId zone) {
        return date
                ? LocalDate.ofEpochDay(daysOrMillis)
                : LocalDate.ofInstant(toInstant(zone), zone);
    }

    /** The instant itself, or the one at which the date begins. */
    public Instant toInstant(ZoneId zone) {
        return date
                ? toDate(zone).atStartOfDay(zone).toInstant()
                : Instant.ofEpochMilli(daysOrMillis);
    }

    /** Days, months and years follow the calendar, whereas hours and minutes are elapsed time. */
    public Point plus(long amount, ChronoUnit unit, ZoneId zone) {
        if (date && unit.isDateBased()) {
            return of(toDate(zone).plus(amount, unit));
        }
        return of(toInstant(zone).atZone(zone).plus(amount, unit).toInstant());
    }

    /** The form that Workday's prompts take. */
    public String toPrompt(ZoneId zone) {
        return date
                ? toString()
                : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(toInstant(zone).atZone(zone));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Point
                && ((Point) other).date == date
                && ((Point) other).daysOrMillis == daysOrMillis;
    }

    @Override
    public int hashCode() {
        return Objects.hash(date, daysOrMillis);
    }

    /** Text that {@link #parse} reads back in any zone. */
    @Override
    public String toString() {
        return date ? toDate(ZoneOffset.UTC).toString() : toInstant(ZoneOffset.UTC).toString();
    }

    /** For two dates, or two instants. */
    public boolean isBefore(Point other) {
        return daysOrMillis < other.daysOrMillis;
    }
}
