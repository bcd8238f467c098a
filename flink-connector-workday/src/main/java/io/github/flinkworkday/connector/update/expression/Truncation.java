package io.github.flinkworkday.connector.update.expression;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;

/** The units of {@code date_trunc}. */
enum Truncation {
    YEAR,
    QUARTER,
    MONTH,
    WEEK,
    DAY,
    HOUR,
    MINUTE;

    /** A date stays a date, so that it still suits a date prompt. */
    Point apply(Point point, ZoneId zone) {
        if (point.isDate()) {
            return Point.of(firstDay(point.toDate(zone)));
        }
        if (this == HOUR || this == MINUTE) {
            return Point.of(
                    point.toInstant(zone)
                            .atZone(zone)
                            .truncatedTo(this == HOUR ? ChronoUnit.HOURS : ChronoUnit.MINUTES)
                            .toInstant());
        }
        return Point.of(firstDay(point.toDate(zone)).atStartOfDay(zone).toInstant());
    }

    private LocalDate firstDay(LocalDate day) {
        switch (this) {
            case YEAR:
                return day.withDayOfYear(1);
            case QUARTER:
                return day.with(IsoFields.DAY_OF_QUARTER, 1);
            case MONTH:
                return day.withDayOfMonth(1);
            case WEEK:
                return day.with(DayOfWeek.MONDAY);
            default:
                return day;
        }
    }
}
