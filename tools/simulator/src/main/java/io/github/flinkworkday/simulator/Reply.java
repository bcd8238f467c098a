package io.github.flinkworkday.simulator;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An answer that is ready to be sent. */
record Reply(int status, Map<String, String> headers, Body body, Framing framing, long rows) {
    static Reply of(int status, String contentType, String body) {
        return new Reply(
                status,
                Map.of("Content-Type", contentType),
                Body.of(body.getBytes(UTF_8)),
                Framing.CONTENT_LENGTH,
                0);
    }

    static Reply text(int status, String body) {
        return of(status, "text/plain; charset=UTF-8", body);
    }

    static Reply json(int status, Object body) {
        return of(status, Format.JSON.contentType, Json.write(body) + "\n");
    }

    static Reply wqlError(int status, Map<String, String> entry) {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("error", status == 400 ? "invalid request: WQL error." : "The request failed.");
        body.put("errors", List.of(new TreeMap<>(entry)));
        return json(status, body);
    }

    static Reply report(Format format, Body body, Framing framing, long rows) {
        return new Reply(200, Map.of("Content-Type", format.contentType), body, framing, rows);
    }

    static String httpDate(Instant moment) {
        return DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
                .format(moment.atZone(ZoneOffset.UTC));
    }

    static void checkHeader(String name, String value) {
        if (!name.matches("[\\w-]+") || value.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException(
                    "A header has a name of letters, digits and hyphens, and a value of one line.");
        }
    }

    Reply withHeader(String name, String value) {
        Map<String, String> more = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        more.putAll(headers);
        more.put(name, value);
        return new Reply(status, more, body, framing, rows);
    }

    Reply withBody(String contentType, byte[] bytes) {
        return new Reply(status, headers, Body.of(bytes), framing, rows)
                .withHeader("Content-Type", contentType);
    }
}
