package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Writes names and values into WQL. It has no escapes, so some values can't be written. */
@Internal
public final class WqlText {
    private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{M}\\p{N}_]*");

    /** Whether a tenant takes a backslash for an escape is not known. */
    private static final Pattern UNSAFE = Pattern.compile("[\\\\\\p{Cc}\\p{Cs}]");

    private static final DateTimeFormatter MOMENT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss'Z'", Locale.ROOT)
                    .withZone(ZoneOffset.UTC);
    private static final Instant FIRST_MOMENT = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LAST_MOMENT = Instant.parse("9999-12-31T23:59:59Z");

    private WqlText() {}

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    /** The alias of a data source, a filter, a field or a parameter. */
    public static String name(String text) {
        if (!isName(text)) {
            throw Errors.settings(
                    "%s is no alias of WQL, which has only letters, digits and underscores.",
                    Errors.quote(text));
        }
        return text;
    }

    /** Nothing for a text that is empty, or has both quotes, a backslash or a control character. */
    public static Optional<String> text(String value) {
        return value.isEmpty() || UNSAFE.matcher(value).find() ? Optional.empty() : quoted(value);
    }

    /** Nothing for a year before 1 or after 9999. */
    public static Optional<String> date(LocalDate day) {
        return day.getYear() < 1 || day.getYear() > 9999
                ? Optional.empty()
                : quoted(day.toString());
    }

    /** Nothing for a year before 1 or after 9999, or a fraction of a second. */
    public static Optional<String> moment(Instant moment) {
        return moment.getNano() != 0 || moment.isBefore(FIRST_MOMENT) || moment.isAfter(LAST_MOMENT)
                ? Optional.empty()
                : quoted(MOMENT.format(moment));
    }

    public static String number(BigDecimal value) {
        return value.stripTrailingZeros().toPlainString();
    }

    public static String flag(boolean value) {
        return String.valueOf(value);
    }

    static Optional<String> quoted(String value) {
        if (!value.contains("'")) {
            return Optional.of("'" + value + "'");
        }
        return value.contains("\"") ? Optional.empty() : Optional.of('"' + value + '"');
    }
}
