package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;

/** Finds half a surrogate pair, which Java would turn into a question mark on its way to UTF-8. */
@Internal
public final class Unicode {
    private Unicode() {}

    public static boolean isValid(String text) {
        return validLength(text) == text.length();
    }

    /** How many chars come before the first half that stands alone. */
    public static int validLength(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at))) {
                if (Character.isBmpCodePoint(text.codePointAt(at))) {
                    return at;
                }
                at++;
            }
        }
        return text.length();
    }
}
