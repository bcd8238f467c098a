package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.wql.WqlField.Kind;
import io.github.flinkworkday.connector.row.decoder.WqlRows;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes the text of a prompt as a value of WQL, so that it stays one value. */
final class ParameterValues {
    private static final Pattern DAY =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(Z|[+-]\\d\\d:\\d\\d)?");
    private static final Pattern WID = Pattern.compile("\\p{XDigit}{32}");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Pattern BARE_ID = Pattern.compile("\\w+");

    private ParameterValues() {}

    /**
     * @param prompt the parameter's alias, and for instances perhaps {@code !} and their type of id
     */
    static String write(String prompt, Kind kind, String value) {
        String bare = value.strip();
        if (prompt.contains("!")) {
            return instances(prompt, bare);
        }
        switch (kind) {
            case INSTANCE:
            case INSTANCES:
                return instances(prompt, bare);
            case DATE:
                return day(bare).orElseThrow(() -> wrong(prompt, "a date such as 2025-01-31"));
            case MOMENT:
                return moment(bare)
                        .orElseThrow(
                                () ->
                                        wrong(
                                                prompt,
                                                "a time with its zone, such as 2025-01-31T14:00:00Z"));
            case BOOLEAN:
                if (!bare.matches("(?i)true|false|1|0")) {
                    throw wrong(prompt, "true or false");
                }
                return WqlText.flag(bare.matches("(?i)true|1"));
            case NUMBER:
            case CURRENCY:
                if (!NUMBER.matcher(bare).matches()) {
                    throw wrong(prompt, "a number");
                }
                return bare;
            default:
                return text(prompt, value);
        }
    }

    /** What a parameter takes, judged by a value that the query gives it. */
    static Kind kindOf(String literal) {
        if (literal.startsWith("(") || WID.matcher(literal).matches()) {
            return Kind.INSTANCES;
        } else if (literal.matches("(?i)true|false")) {
            return Kind.BOOLEAN;
        }
        return NUMBER.matcher(literal).matches() ? Kind.NUMBER : Kind.TEXT;
    }

    /**
     * A date or a moment that bounds a window. Nothing if it lies beyond all that WQL can write.
     */
    static Optional<String> bound(String value) {
        return day(value).or(() -> moment(value));
    }

    private static Optional<String> day(String value) {
        Matcher day = DAY.matcher(value);
        try {
            return day.matches() ? WqlText.date(LocalDate.parse(day.group(1))) : Optional.empty();
        } catch (DateTimeException noDate) {
            return Optional.empty();
        }
    }

    private static Optional<String> moment(String value) {
        try {
            return WqlText.moment(
                    OffsetDateTime.parse(value.replace(' ', 'T'))
                            .toInstant()
                            .truncatedTo(ChronoUnit.SECONDS));
        } catch (DateTimeException noMoment) {
            return Optional.empty();
        }
    }

    /** Several are separated by {@code !}, as in a report's URL. */
    private static String instances(String prompt, String value) {
        String idType =
                prompt.contains("!") ? prompt.substring(prompt.indexOf('!') + 1) : WqlRows.WID;
        List<String> ids = new ArrayList<>();
        for (String typed : value.split("!", -1)) {
            String id = typed.strip();
            if (!idType.equals(WqlRows.WID)) {
                ids.add(
                        WqlText.name(idType)
                                + " = "
                                + (BARE_ID.matcher(id).matches() ? id : text(prompt, id)));
            } else if (WID.matcher(id).matches()) {
                ids.add(id);
            } else {
                throw wrong(
                        prompt,
                        "WIDs of 32 hexadecimal digits. For another id, name its type, as in company!Company_Reference_ID");
            }
        }
        return "(" + String.join(", ", ids) + ")";
    }

    private static String text(String prompt, String value) {
        return WqlText.text(value)
                .orElseThrow(
                        () ->
                                wrong(
                                        prompt,
                                        "a text that WQL can express: not empty, and without a backslash, a line break or both kinds of quote"));
    }

    /** Never quotes the value, which may be personal. */
    private static WorkdayException wrong(String prompt, String expected) {
        return Errors.settings("The parameter %s takes %s.", prompt, expected);
    }
}
