package io.github.flinkworkday.simulator;

/** A value that is sent as it stands, whatever its column's type. */
public record Raw(String content, boolean quoted) {
    /** Text where it may not belong, such as {@code n/a} in a decimal column. */
    public static Raw text(String text) {
        return new Raw(text, true);
    }

    /** JSON without quotes or escaping, such as {@code 12.50}. Other formats send it as text. */
    public static Raw json(String json) {
        return new Raw(json, false);
    }
}
