package io.github.flinkworkday.connector.http;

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
    private static final String MASK = "******";
    private static final int MAX_EXCERPT = 400;
    private static final int MAX_REMEMBERED = 256;
    private static final int LEAST_TELLING_LENGTH = 6;
    private static final Pattern RUN = Pattern.compile("([A-Za-z0-9]+)|[^A-Za-z0-9]+");
    private static final Pattern FAULT_TEXT =
            Pattern.compile("(?is)<(?:\\w+:)?faultstring>([^<]*)<");

    private final Set<String> secrets = new LinkedHashSet<>();

    /** Every request remembers its secrets again, so only expired tokens are ever dropped. */
    synchronized String remember(String secret) {
        secrets.remove(secret);
        if (!secret.isEmpty() && secrets.add(secret) && secrets.size() > MAX_REMEMBERED) {
            secrets.remove(secrets.iterator().next());
        }
        return secret;
    }

    synchronized String excerpt(String said) {
        List<String> longestFirst = new ArrayList<>(secrets);
        longestFirst.sort(Comparator.comparing(String::length).reversed());
        String text = said;
        for (String secret : longestFirst) {
            text = text.replace(secret, MASK).replace(URLEncoder.encode(secret, UTF_8), MASK);
            if (secret.replaceAll("[^A-Za-z0-9]", "").length() >= LEAST_TELLING_LENGTH) {
                text = escapedForms(secret).matcher(text).replaceAll(MASK);
            }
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

    /** Whatever escaping an echo uses, it leaves runs of letters and digits as they are. */
    private static Pattern escapedForms(String secret) {
        StringBuilder pattern = new StringBuilder();
        for (Matcher run = RUN.matcher(secret); run.find(); ) {
            if (run.group(1) != null) {
                pattern.append(run.group(1));
            } else if (run.start() > 0 && run.end() < secret.length()) {
                pattern.append(".{1,").append(10 * run.group().length()).append("}?");
            }
        }
        return Pattern.compile(pattern.toString(), Pattern.DOTALL);
    }
}
