package io.github.flinkworkday.connector.update.expression;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;

/** A checked expression such as {@code coalesce(current_offset(), date("2025-01-01"))}. */
@Internal
public final class Expression implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int MAX_LENGTH = 4096;
    private static final ExpressionContext TRIAL =
            new ExpressionContext(Instant.EPOCH, ZoneOffset.UTC, Point.of(Instant.EPOCH));

    private final String option;
    private final String text;
    private final int from;
    private final int to;
    private final boolean usesOffset;

    /** The expression is a part of the text, so that errors count positions as the user does. */
    Expression(String option, String text, int from, int to) {
        if (to - from > MAX_LENGTH) {
            throw Errors.settings(
                    "%s holds an expression of more than %d characters.",
                    OptionName.quoted(option), MAX_LENGTH);
        }
        this.option = option;
        this.text = text;
        this.from = from;
        this.to = to;
        Interpreter trial = new Interpreter(option, text, from, to, TRIAL);
        trial.run();
        this.usesOffset = trial.usedOffset();
    }

    /** Checks the value of an option, with or without braces around it. */
    public static Expression parse(String option, String value) {
        String text = value.strip();
        return text.startsWith("{") && text.endsWith("}")
                ? new Expression(option, text, 1, text.length() - 1)
                : new Expression(option, text, 0, text.length());
    }

    /** The expression for a date or a time that is written out, if the text is one. */
    static Optional<Expression> ofLiteral(String option, String text) {
        try {
            String function = Point.parse(text, ZoneOffset.UTC).isDate() ? "date" : "timestamp";
            return Optional.of(parse(option, function + "(\"" + text + "\")"));
        } catch (DateTimeException notADate) {
            return Optional.empty();
        }
    }

    @Nullable
    public Point evaluate(Instant now, ZoneId zone, @Nullable Point offset) {
        return evaluate(new ExpressionContext(now, zone, offset));
    }

    @Nullable
    public Point evaluate(ExpressionContext context) {
        return new Interpreter(option, text, from, to, context).run();
    }

    public boolean usesOffset() {
        return usesOffset;
    }

    @Override
    public String toString() {
        return text.substring(from, to).strip();
    }
}
