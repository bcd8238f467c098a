package io.github.flinkworkday.simulator;

import io.github.flinkworkday.simulator.WqlQuery.Bare;
import io.github.flinkworkday.simulator.WqlQuery.Quoted;
import io.github.flinkworkday.simulator.WqlQuery.Reference;
import io.github.flinkworkday.simulator.WqlQuery.Value;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values in a query, and orders values as the tenant's quirks say. */
record WqlValues(Set<WqlQuirk> quirks) {
    private static final Pattern MOMENT =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d)(Z?))?");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Pattern ACCENTS = Pattern.compile("\\p{M}");

    /** A written value as a field of this type holds it, but an instance as a {@link Reference}. */
    static Object read(Column column, Value value) {
        String quoted = value instanceof Quoted text ? text.text() : null;
        String bare = value instanceof Bare word ? word.word() : "";
        Object read =
                switch (column.type()) {
                    case TEXT -> quoted;
                    case RICH_TEXT -> null;
                    case DECIMAL, MONEY ->
                            NUMBER.matcher(bare).matches() ? new BigDecimal(bare) : null;
                    case BOOLEAN -> bare.matches("(?i)true|false") ? Boolean.valueOf(bare) : null;
                    case DATE, DATE_TIME -> quoted == null ? null : time(column.type(), quoted);
                    case INSTANCE, MULTI_INSTANCE, GROUP -> reference(value);
                };
        if (read == null) {
            throw Refusal.invalidQuery("Enter a valid value for " + column.name() + ".");
        }
        return read;
    }

    @Nullable
    private static Reference reference(Value value) {
        if (value instanceof Bare wid) {
            return new Reference("WID", wid.word());
        }
        return value instanceof Reference reference ? reference : null;
    }

    /** A date for a date-time is its first moment. Without {@code Z}, times are Pacific. */
    @Nullable
    private static Object time(Column.Type type, String text) {
        Matcher parts = MOMENT.matcher(text);
        if (!parts.matches() || (type == Column.Type.DATE && parts.group(2) != null)) {
            return null;
        }
        try {
            LocalDate day = LocalDate.parse(parts.group(1));
            if (parts.group(2) == null) {
                return type == Column.Type.DATE ? day : Prompt.moment(day);
            }
            ZoneId zone = parts.group(3).isEmpty() ? TypedValues.PACIFIC : ZoneOffset.UTC;
            return day.atTime(LocalTime.parse(parts.group(2))).atZone(zone).toInstant();
        } catch (DateTimeException noSuchTime) {
            return null;
        }
    }

    boolean has(WqlQuirk quirk) {
        return quirks.contains(quirk);
    }

    /** The form in which a value is compared, grouped and ordered. */
    Object comparable(Object value) {
        Object plain = TypedValues.plain(value);
        if (plain instanceof BigDecimal number) {
            return number.stripTrailingZeros();
        }
        return plain instanceof String || plain instanceof List ? folded(plain.toString()) : plain;
    }

    @Nullable
    Object comparableOrNull(@Nullable Object value) {
        return value == null ? null : comparable(value);
    }

    private String folded(String text) {
        String folded = text;
        if (has(WqlQuirk.TEXT_IGNORES_ACCENTS_AND_PADDING)) {
            folded =
                    ACCENTS.matcher(Normalizer.normalize(folded, Normalizer.Form.NFD))
                            .replaceAll("")
                            .strip();
        }
        return has(WqlQuirk.TEXT_IGNORES_CASE) ? folded.toUpperCase(Locale.ROOT) : folded;
    }

    /**
     * Orders two results of {@link #comparableOrNull}. A planted bad value is text among others.
     */
    @SuppressWarnings("unchecked")
    int compare(@Nullable Object left, @Nullable Object right) {
        if (left == null || right == null) {
            int emptyFirst = Boolean.compare(left != null, right != null);
            return has(WqlQuirk.EMPTY_IS_HIGHEST) ? -emptyFirst : emptyFirst;
        }
        if (left.getClass() != right.getClass()) {
            return Boolean.compare(left instanceof String, right instanceof String);
        }
        return ((Comparable<Object>) left).compareTo(right);
    }
}
