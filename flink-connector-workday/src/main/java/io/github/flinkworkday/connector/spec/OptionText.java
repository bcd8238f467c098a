package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.Unicode;
import io.github.flinkworkday.connector.http.Secret;

import org.apache.flink.configuration.ConfigOption;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Refuses text that would be sent, or used as a key, as something other than the user meant. It
 * never quotes a value.
 */
final class OptionText {
    private static final Pattern LIKE_A_REFERENCE =
            Pattern.compile("\\$\\{[A-Za-z_][\\w.-]*(:.*)?}", Pattern.DOTALL);

    /** These take a reference, and a literal may contain anything. */
    private static final Set<String> SECRETS =
            keys(
                    WorkdayOptions.PASSWORD,
                    WorkdayOptions.OAUTH_CLIENT_SECRET,
                    WorkdayOptions.OAUTH_REFRESH_TOKEN,
                    WorkdayOptions.OAUTH_PRIVATE_KEY_SECRET,
                    WorkdayOptions.HASH_SECRET,
                    WorkdayOptions.HTTP_PROXY_PASSWORD,
                    WorkdayOptions.HTTP_TRUST_STORE_PASSWORD);

    /** These take a reference too. */
    private static final Set<String> NAMES =
            keys(
                    WorkdayOptions.URL,
                    WorkdayOptions.USERNAME,
                    WorkdayOptions.OAUTH_CLIENT_ID,
                    WorkdayOptions.OAUTH_TOKEN_URL,
                    WorkdayOptions.HTTP_PROXY_USERNAME);

    private OptionText() {}

    static void check(String key, String value) {
        if (!Unicode.isValid(key) || !Unicode.isValid(value)) {
            throw Errors.settings(
                    "%s has half a character (a lone surrogate). Write the whole character, or remove it.",
                    nameOf(key));
        }
        Matcher reference = LIKE_A_REFERENCE.matcher(value.strip());
        if (SECRETS.contains(key) || NAMES.contains(key)) {
            if (!Secret.isReference(value)
                    && (SECRETS.contains(key) ? reference.matches() : reference.find())) {
                throw Errors.settings(
                        "%s looks like a reference, but is none that can be looked up. Write ${env:NAME} or ${file:PATH} as the whole value. Text that really has this form can be kept in a file.",
                        nameOf(key));
            }
        } else if (reference.find()) {
            throw Errors.settings(
                    "%s holds a reference, which would be taken for text. Write the value itself: only URLs, credentials and 'hash-secret' are looked up.",
                    nameOf(key));
        }
    }

    /** What an error calls an option, in words that suit every interface. */
    static OptionName nameOf(String key) {
        if (key.startsWith(WorkdayOptions.PROMPT_PREFIX)) {
            String prompt = key.substring(WorkdayOptions.PROMPT_PREFIX.length());
            return new OptionName(key, "The prompt " + Errors.quote(prompt));
        }
        return key.equals(WorkdayOptions.URL.key()) ? OptionName.URL : OptionName.quoted(key);
    }

    private static Set<String> keys(ConfigOption<?>... options) {
        return Stream.of(options).map(ConfigOption::key).collect(Collectors.toSet());
    }
}
