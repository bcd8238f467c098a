package io.github.flinkworkday.connector.http;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.VisibleForTesting;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An option's value, or a reference to where it is kept: {@code ${env:NAME}} or {@code
 * ${file:PATH}}.
 */
@Internal
public final class Secret implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern REFERENCE = Pattern.compile("\\s*\\$\\{(env|file):(.+)}\\s*");

    /** What Java puts for the bytes of a variable that its locale can't decode. */
    private static final char REPLACEMENT = '\uFFFD';

    private final OptionName option;
    private final String text;

    /**
     * @param option what errors call the option, with its quotes
     */
    public Secret(String option, String text) {
        this(new OptionName(option, option), text);
    }

    public Secret(OptionName option, String text) {
        this.option = option;
        this.text = text;
    }

    public static boolean isReference(String text) {
        return REFERENCE.matcher(text).matches();
    }

    /** The option as errors call it, if it holds its value itself and no reference. */
    public Optional<String> spelledOutOption() {
        return isReference(text) ? Optional.empty() : Optional.of(option.toString());
    }

    /** Looks the value up anew, so that a rotated secret is picked up. */
    public String resolve() {
        return resolve(System.getenv());
    }

    @VisibleForTesting
    String resolve(Map<String, String> variables) {
        Matcher reference = REFERENCE.matcher(text);
        if (!reference.matches()) {
            return text;
        }
        SecretFile file = file();
        String value = file != null ? file.read() : variables.get(reference.group(2));
        if (value == null || value.isEmpty()) {
            throw Errors.settings(
                            "%s refers to %s, which is %s.",
                            option, text.strip(), value == null ? "not set" : "empty")
                    .withRemedy(Remedy.PROVIDE_SECRET);
        }
        if (file == null && value.indexOf(REPLACEMENT) >= 0) {
            throw Errors.settings(
                    "%s refers to %s, whose bytes are not valid text in Java's locale. Use UTF-8 for both, as with LC_ALL=C.UTF-8, or keep the value in a file.",
                    option, text.strip());
        }
        return value;
    }

    /** Null unless the value is kept in a file. */
    @Nullable
    SecretFile file() {
        Matcher reference = REFERENCE.matcher(text);
        return reference.matches() && reference.group(1).equals("file")
                ? new SecretFile(option, reference.group(2))
                : null;
    }

    @Override
    public String toString() {
        return "******";
    }
}
