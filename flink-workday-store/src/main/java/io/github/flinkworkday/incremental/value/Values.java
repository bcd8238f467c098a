package io.github.flinkworkday.incremental.value;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Single values as Java objects of Flink's default classes ({@code Integer}, {@code BigDecimal},
 * {@code LocalDate}, {@code LocalDateTime}, {@code Instant}, {@code String} and so on), and their
 * conversions to text and to Flink's internal form.
 */
@Internal
public final class Values {

    /**
     * ISO's form, and the warehouses': years before 1 have "(BC)" after the date, or "BC" at the
     * end.
     */
    private static final Pattern MOMENT =
            Pattern.compile(
                    "(?<year>[+-]?\\d{4,7})-(?<month>\\d\\d)-(?<day>\\d\\d)(?<era> \\(BC\\))?(?:[ Tt](?<time>[\\d:.]+))?(?: ?(?<offset>[Zz]|[+-]\\d\\d(?::?\\d\\d){0,2}))?(?<lastEra> BC)?");

    private static final int NANOS_PER_MILLI = 1_000_000;

    private Values() {}

    /** Whether a cursor may have this type. */
    public static boolean isOrdered(LogicalType type) {
        return type.isAnyOf(LogicalTypeFamily.EXACT_NUMERIC, LogicalTypeFamily.CHARACTER_STRING)
                || type.isAnyOf(
                        LogicalTypeRoot.DATE,
                        LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE,
                        LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }

    /** Orders two values of one cursor; strings by code point, as Flink does. */
    public static int compare(Object left, Object right) {
        if (left instanceof Number) {
            return new BigDecimal(left.toString()).compareTo(new BigDecimal(right.toString()));
        } else if (left instanceof LocalDate && right instanceof LocalDate) {
            return ((LocalDate) left).compareTo((LocalDate) right);
        } else if (left instanceof Instant) {
            return ((Instant) left).compareTo((Instant) right);
        } else if (left instanceof String) {
            return Arrays.compare(
                    ((String) left).codePoints().toArray(),
                    ((String) right).codePoints().toArray());
        }
        return dateTime(left).compareTo(dateTime(right));
    }

    /** The greater value, where null is the least. */
    public static @Nullable Object greatest(@Nullable Object left, @Nullable Object right) {
        return left == null || (right != null && compare(right, left) > 0) ? right : left;
    }

    /** Text that {@link #parse} reads back as the same value. */
    public static String format(Object value) {
        if (value instanceof BigDecimal) {
            return ((BigDecimal) value).toPlainString();
        } else if (value instanceof LocalTime) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
        } else if (value instanceof LocalDateTime) {
            LocalDateTime time = (LocalDateTime) value;
            return time.toLocalDate() + " " + format(time.toLocalTime());
        } else if (value instanceof Instant) {
            return format(LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC)) + "+00";
        } else if (value instanceof byte[]) {
            return "\\x" + org.apache.flink.util.StringUtils.byteToHexString((byte[]) value);
        }
        return value.toString();
    }

    /** Whether a number is a value of a numeric type. */
    public static boolean fits(LogicalType type, Object number) {
        try {
            parseTrimmed(type, format(number), ZoneOffset.UTC);
            return true;
        } catch (IllegalArgumentException | ArithmeticException e) {
            return false;
        }
    }

    /** Reads a value exactly or not at all. An instant without an offset is in {@code zone}. */
    public static Object parse(LogicalType type, String text, ZoneId zone) {
        try {
            return type.is(LogicalTypeFamily.CHARACTER_STRING)
                    ? text
                    : parseTrimmed(type, text.strip(), zone);
        } catch (DateTimeException | IllegalArgumentException | ArithmeticException e) {
            throw invalid("'%s' is not a value of type %s.", text, type.copy(true));
        }
    }

    private static Object parseTrimmed(LogicalType type, String text, ZoneId zone) {
        switch (type.getTypeRoot()) {
            case BOOLEAN:
                return text.startsWith("t");
            case TINYINT:
                return Byte.valueOf(text);
            case SMALLINT:
                return Short.valueOf(text);
            case INTEGER:
                return Integer.valueOf(text);
            case BIGINT:
                return Long.valueOf(text);
            case FLOAT:
                return Float.valueOf(javaSpelling(text));
            case DOUBLE:
                return Double.valueOf(javaSpelling(text));
            case DECIMAL:
                return decimal((DecimalType) type, new BigDecimal(text));
            case DATE:
                return date(text);
            case TIME_WITHOUT_TIME_ZONE:
                return LocalTime.parse(text);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return timestamp(type, text, zone);
            default:
                throw new IllegalArgumentException();
        }
    }

    private static BigDecimal decimal(DecimalType type, BigDecimal value) {
        BigDecimal digits = value.stripTrailingZeros();
        boolean tooLarge =
                digits.signum() != 0
                        && digits.precision() - digits.scale()
                                > type.getPrecision() - type.getScale();
        if (tooLarge || digits.scale() > type.getScale()) {
            throw new ArithmeticException();
        }
        return digits.setScale(type.getScale());
    }

    private static LocalDate date(String text) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches() || parts.group("time") != null || parts.group("offset") != null) {
            throw new IllegalArgumentException();
        }
        return dateOf(parts);
    }

    private static Object timestamp(LogicalType type, String text, ZoneId zone) {
        Matcher parts = MOMENT.matcher(text);
        boolean local = type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE);
        if (!parts.matches() || (local && parts.group("offset") != null)) {
            throw new IllegalArgumentException();
        }
        LocalDateTime time =
                dateOf(parts)
                        .atTime(
                                parts.group("time") == null
                                        ? LocalTime.MIDNIGHT
                                        : LocalTime.parse(parts.group("time")));
        if (local) {
            return time;
        }
        String offset = parts.group("offset");
        return time.atZone(offset == null ? zone : ZoneOffset.of(offset.toUpperCase(Locale.ROOT)))
                .toInstant();
    }

    private static LocalDate dateOf(Matcher parts) {
        int year = Integer.parseInt(parts.group("year"));
        boolean bc = parts.group("era") != null || parts.group("lastEra") != null;
        return LocalDate.of(
                bc ? 1 - year : year,
                Integer.parseInt(parts.group("month")),
                Integer.parseInt(parts.group("day")));
    }

    private static String javaSpelling(String number) {
        return number.replace("-nan", "nan").replace("nan", "NaN").replace("inf", "Infinity");
    }

    private static LocalDateTime dateTime(Object value) {
        return value instanceof LocalDate
                ? ((LocalDate) value).atStartOfDay()
                : (LocalDateTime) value;
    }

    /** The Java object for a scalar in Flink's internal form. */
    public static Object toExternal(LogicalType type, Object internal) {
        switch (type.getTypeRoot()) {
            case CHAR:
            case VARCHAR:
                return internal.toString();
            case DECIMAL:
                return ((DecimalData) internal).toBigDecimal();
            case DATE:
                return LocalDate.ofEpochDay((Integer) internal);
            case TIME_WITHOUT_TIME_ZONE:
                return LocalTime.ofNanoOfDay((long) (Integer) internal * NANOS_PER_MILLI);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return ((TimestampData) internal).toLocalDateTime();
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return ((TimestampData) internal).toInstant();
            default:
                return internal;
        }
    }

    /** Flink's internal form of a scalar. */
    public static Object toInternal(LogicalType type, Object value) {
        switch (type.getTypeRoot()) {
            case CHAR:
            case VARCHAR:
                return StringData.fromString((String) value);
            case DECIMAL:
                DecimalType decimal = (DecimalType) type;
                return requireNonNull(
                        DecimalData.fromBigDecimal(
                                (BigDecimal) value, decimal.getPrecision(), decimal.getScale()));
            case DATE:
                return (int) ((LocalDate) value).toEpochDay();
            case TIME_WITHOUT_TIME_ZONE:
                long nanos = ((LocalTime) value).toNanoOfDay();
                if (nanos % NANOS_PER_MILLI != 0) {
                    throw invalid("Flink's TIME holds milliseconds, and %s is finer.", value);
                }
                return (int) (nanos / NANOS_PER_MILLI);
            case TIMESTAMP_WITHOUT_TIME_ZONE:
                return noFinerThan(type, TimestampData.fromLocalDateTime((LocalDateTime) value));
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return noFinerThan(type, TimestampData.fromInstant((Instant) value));
            default:
                return value;
        }
    }

    /** The warehouse keeps microseconds whatever was declared, but Flink would cut them off. */
    public static TimestampData noFinerThan(LogicalType type, TimestampData time) {
        if (LogicalTypeChecks.getPrecision(type) <= 3 && time.getNanoOfMillisecond() != 0) {
            throw invalid(
                    "The value %s is finer than its column's type, %s. Widen that to a precision of 6 with ALTER TABLE ... MODIFY, in a load's source too.",
                    time, type.copy(true).asSummaryString());
        }
        return time;
    }

    /** Whether the text has half of a surrogate pair, which no encoding can carry. */
    public static boolean hasHalfCharacter(String text) {
        int at = 0;
        while (at < text.length()) {
            int point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                return true;
            }
            at += Character.charCount(point);
        }
        return false;
    }

    /** Text for a message, with control characters and half characters spelled out. */
    public static String printable(String text) {
        return text.codePoints()
                .mapToObj(
                        point ->
                                Character.isISOControl(point)
                                                || Character.getType(point) == Character.SURROGATE
                                        ? String.format("\\u%04X", point)
                                        : Character.toString(point))
                .collect(joining());
    }
}
