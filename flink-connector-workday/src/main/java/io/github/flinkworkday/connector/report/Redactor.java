package io.github.flinkworkday.connector.report;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Turns what a server said into a short excerpt, without the secrets that it may echo. */
final class Redactor {
    private static final int MAX_EXCERPT = 400;
    private static final int MAX_REMEMBERED = 256;
    private static final int LEAST_FRAGMENT = 6;
    private static final Pattern FAULT_TEXT =
            Pattern.compile("(?is)<(?:\\w+:)?faultstring>([^<]*)<");

    private final Set<String> secrets = new LinkedHashSet<>();

    synchronized String remember(String secret) {
        add(secret);
        add(URLEncoder.encode(secret, UTF_8));
        // Whatever escaping an echo uses, it leaves runs of letters and digits as they are.
        for (String fragment : secret.split("[^A-Za-z0-9]+", -1)) {
            if (fragment.length() >= LEAST_FRAGMENT) {
                add(fragment);
            }
        }
        return secret;
    }

    synchronized String excerpt(String said) {
        List<String> longestFirst = new ArrayList<>(secrets);
        longestFirst.sort(Comparator.comparing(String::length).reversed());
        String text = said;
        for (String secret : longestFirst) {
            text = text.replace(secret, "******");
        }
        Matcher fault = FAULT_TEXT.matcher(text);
        text =
                (fault.find() ? fault.group(1) : text)
                        .replaceAll("(?is)<(script|style)\\b.*?(</\\1>|\\z)", " ")
                        .replaceAll("<[A-Za-z/!?][^<>]*>", " ")
                        .replaceAll("[\\s\\p{Cntrl}]+", " ")
                        .strip();
        return text.length() > MAX_EXCERPT ? text.substring(0, MAX_EXCERPT) + "..." : text;
    }

    /** Every request remembers its secrets again, so only expired tokens are ever dropped. */
    private void add(String text) {
        secrets.remove(text);
        if (!text.isEmpty() && secrets.add(text) && secrets.size() > MAX_REMEMBERED) {
            secrets.remove(secrets.iterator().next());
        }
    }
}
