package io.github.flinkworkday.connector.update.expression;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The value of a prompt: literal text, with expressions in braces. Doubled braces are literal. */
@Internal
public final class Template implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Workday's own URLs put one after a date. */
    private static final Pattern OFFSET = Pattern.compile("([+-]\\d\\d:\\d\\d)?");

    private final String option;
    private final String text;

    /** One more than there are expressions, which stand between them. */
    private final List<String> literals = new ArrayList<>();

    private final List<Expression> expressions = new ArrayList<>();

    public Template(String option, String text) {
        this.option = option;
        this.text = text;
        StringBuilder literal = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            if (text.startsWith("{{", at) || text.startsWith("}}", at)) {
                literal.append(text.charAt(at));
                at += 2;
            } else if (text.charAt(at) == '{') {
                int close = text.indexOf('}', at);
                if (close < 0) {
                    throw Errors.settings(
                            "%s has a mistake at position %d of %s: the brace is never closed. Write {{ for a literal one.",
                            OptionName.quoted(option), at + 1, Errors.quote(text));
                }
                literals.add(literal.toString());
                literal.setLength(0);
                expressions.add(new Expression(option, text, at + 1, close));
                at = close + 1;
            } else {
                literal.append(text.charAt(at++));
            }
        }
        literals.add(literal.toString());
    }

    /** The text to send, or null if an expression is NULL. */
    @Nullable
    public String render(ExpressionContext context) {
        StringBuilder rendered = new StringBuilder(literals.get(0));
        for (int i = 0; i < expressions.size(); i++) {
            Point value = expressions.get(i).evaluate(context);
            if (value == null) {
                return null;
            }
            rendered.append(value.toPrompt(context.zone)).append(literals.get(i + 1));
        }
        return rendered.toString();
    }

    /** The date or time that the text holds, alone or as its first expression. */
    public Optional<Expression> date() {
        return expressions.isEmpty()
                ? Expression.ofLiteral(option, text)
                : Optional.of(expressions.get(0));
    }

    /** Whether the text is a {@link #date} and nothing else. */
    public boolean isDateAlone() {
        return expressions.isEmpty()
                ? date().isPresent()
                : expressions.size() == 1
                        && literals.get(0).isEmpty()
                        && OFFSET.matcher(literals.get(1)).matches();
    }

    public boolean usesOffset() {
        return expressions.stream().anyMatch(Expression::usesOffset);
    }

    @Override
    public String toString() {
        return text;
    }
}
