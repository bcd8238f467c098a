package io.github.flinkworkday.connector.row.cell;

import org.apache.flink.table.data.TimestampData;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;

/**
 * Dates and times. Each cell starts with one ordered long: days, or milliseconds. They are parsed
 * by hand, since java.time's parsers would add over a tenth to a first load.
 */
final class Times {
    private static final long INVALID = Long.MIN_VALUE;
    private static final int DATE_LENGTH = "2025-01-15".length();
    private static final int TIME_LENGTH = "09:30:00".length();
    private static final int OFFSET_LENGTH = "-08:00".length();
    private static final long NANOS_PER_MILLI = 1_000_000;
    private static final long MILLIS_PER_DAY = 86_400_000;

    private Times() {}

    /** The date as written. An offset after it is Workday's own zone, and means nothing. */
    static final class Day extends Scalar {
        @Override
        public boolean pack(byte[] text, int offset, int length, Bytes out) {
            long day = length < DATE_LENGTH ? INVALID : epochDay(text, offset);
            int dateEnd = offset + DATE_LENGTH;
            if (day == INVALID || !isEmptyOrOffset(text, dateEnd, offset + length)) {
                return false;
            }
            out.addOrdered(day);
            return true;
        }

        @Override
        public Object unpack(byte[] cell, int offset, int length) {
            return (int) Bytes.ordered(cell, offset);
        }
    }

    /** A time of day as written. Flink keeps milliseconds at most. */
    static final class TimeOfDay extends Scalar {
        private final long step;

        TimeOfDay(int precision) {
            this.step = nanosPerStep(Math.min(3, precision));
        }

        @Override
        public boolean pack(byte[] text, int offset, int length, Bytes out) {
            int end = offset + length;
            int timeEnd = endOfTime(text, offset, end);
            long nanos = nanoOfDay(text, offset, timeEnd);
            if (nanos == INVALID || nanos % step != 0 || !isEmptyOrOffset(text, timeEnd, end)) {
                return false;
            }
            out.addOrdered(nanos / NANOS_PER_MILLI);
            return true;
        }

        @Override
        public Object unpack(byte[] cell, int offset, int length) {
            return (int) Bytes.ordered(cell, offset);
        }
    }

    /** An instant or, without a zone, the clock time as written. */
    static final class Moment extends Scalar {
        private final long step;
        @Nullable private final ZoneId zone;

        Moment(int precision, @Nullable ZoneId zone) {
            this.step = nanosPerStep(precision);
            this.zone = zone;
        }

        @Override
        public boolean pack(byte[] text, int offset, int length, Bytes out) {
            int end = offset + length;
            int at = offset + DATE_LENGTH;
            long day = at > end ? INVALID : epochDay(text, offset);
            long nanos = 0;
            if (at < end && (text[at] == 'T' || text[at] == ' ')) {
                int timeEnd = endOfTime(text, at + 1, end);
                nanos = nanoOfDay(text, at + 1, timeEnd);
                at = timeEnd;
            }
            long shift = at < end ? offsetMillis(text, at, end) : 0;
            if (day == INVALID || nanos == INVALID || shift == INVALID || nanos % step != 0) {
                return false;
            }
            long millis = day * MILLIS_PER_DAY + nanos / NANOS_PER_MILLI;
            if (zone != null && at < end) {
                millis -= shift;
            } else if (zone != null) {
                LocalDateTime clock =
                        LocalDate.ofEpochDay(day).atTime(LocalTime.ofNanoOfDay(nanos));
                millis = clock.atZone(zone).toInstant().toEpochMilli();
            }
            out.addOrdered(millis);
            if (nanos % NANOS_PER_MILLI != 0) {
                out.addOrdered(nanos % NANOS_PER_MILLI);
            }
            return true;
        }

        @Override
        public Object unpack(byte[] cell, int offset, int length) {
            int nanos = length > Long.BYTES ? (int) Bytes.ordered(cell, offset + Long.BYTES) : 0;
            return TimestampData.fromEpochMillis(Bytes.ordered(cell, offset), nanos);
        }
    }

    private static long nanosPerStep(int precision) {
        return (long) Math.pow(10, 9 - precision);
    }

    private static long epochDay(byte[] text, int at) {
        int year = digits(text, at, 4);
        int month = digits(text, at + 5, 2);
        int day = digits(text, at + 8, 2);
        if (text[at + 4] != '-'
                || text[at + 7] != '-'
                || year < 0
                || month < 1
                || month > 12
                || day < 1
                || (day > 28 && day > Month.of(month).length(Year.isLeap(year)))) {
            return INVALID;
        }
        return LocalDate.of(year, month, day).toEpochDay();
    }

    /** The value of up to nine decimal digits, or -1 if anything else is among them. */
    private static int digits(byte[] text, int offset, int count) {
        int value = 0;
        for (int at = offset; at < offset + count; at++) {
            int digit = text[at] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }

    private static int endOfTime(byte[] text, int start, int end) {
        int at = Math.min(start + TIME_LENGTH, end);
        while (at < end && (text[at] == '.' || (text[at] >= '0' && text[at] <= '9'))) {
            at++;
        }
        return at;
    }

    private static long nanoOfDay(byte[] text, int at, int end) {
        int fractionDigits = end - at - TIME_LENGTH - 1;
        if (fractionDigits < -1
                || fractionDigits == 0
                || fractionDigits > 9
                || text[at + 2] != ':'
                || text[at + 5] != ':') {
            return INVALID;
        }
        long hour = digits(text, at, 2);
        long minute = digits(text, at + 3, 2);
        long second = digits(text, at + 6, 2);
        long fraction = 0;
        if (fractionDigits > 0) {
            int point = at + TIME_LENGTH;
            fraction = text[point] == '.' ? digits(text, point + 1, fractionDigits) : -1;
            fraction *= nanosPerStep(fractionDigits);
        }
        if ((hour | minute | second | fraction) < 0 || hour > 23 || minute > 59 || second > 59) {
            return INVALID;
        }
        return ((hour * 60 + minute) * 60 + second) * 1_000_000_000 + fraction;
    }

    private static boolean isEmptyOrOffset(byte[] text, int at, int end) {
        return at == end || offsetMillis(text, at, end) != INVALID;
    }

    private static long offsetMillis(byte[] text, int at, int end) {
        if (end - at == 1 && text[at] == 'Z') {
            return 0;
        }
        if (end - at != OFFSET_LENGTH
                || (text[at] != '+' && text[at] != '-')
                || text[at + 3] != ':') {
            return INVALID;
        }
        long hours = digits(text, at + 1, 2);
        long minutes = digits(text, at + 4, 2);
        if ((hours | minutes) < 0 || hours > 18 || minutes > 59) {
            return INVALID;
        }
        return (hours * 60 + minutes) * (text[at] == '-' ? -60_000 : 60_000);
    }
}
