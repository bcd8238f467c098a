package io.github.flinkworkday.cli.console;

import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.regex.Pattern;

/** Spells values so that a spreadsheet that opens the CSV file neither runs nor converts a text. */
final class SpreadsheetCells {
    /** Without it, Excel reads the file in the machine's code page. */
    static final char BYTE_ORDER_MARK = '\uFEFF';

    private static final int LONGEST_TEXT_IN_FORMULA = 255;
    private static final int EXACT_DIGITS = 15;
    private static final Pattern FORMULA = Pattern.compile("[\\s\\p{Cc}]*[=+\\-@]");

    private SpreadsheetCells() {}

    static String of(Object value) {
        String text = ValueText.text(value);
        if (value instanceof Boolean
                || value instanceof Temporal
                || (value instanceof Number && isExact(value))) {
            return text;
        }
        if (text.length() <= LONGEST_TEXT_IN_FORMULA
                && text.chars().noneMatch(Character::isISOControl)) {
            // A formula that is one text constant shows just that text, leading zeros included.
            return "=\"" + text.replace("\"", "\"\"") + '"';
        }
        return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    private static boolean isExact(Object number) {
        return number instanceof Double || number instanceof Float
                ? Double.isFinite(((Number) number).doubleValue())
                : new BigDecimal(number.toString()).stripTrailingZeros().precision()
                        <= EXACT_DIGITS;
    }
}
