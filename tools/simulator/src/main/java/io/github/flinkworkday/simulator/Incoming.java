package io.github.flinkworkday.simulator;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A request as it came over the wire, secrets and all. */
record Incoming(
        String method,
        String rawPath,
        String path,
        String rawQuery,
        Map<String, List<String>> parameters,
        Map<String, String> headers,
        byte[] body) {
    static Incoming parse(String method, String target, Map<String, String> headers, byte[] body) {
        // A client that takes the simulator for its proxy sends the whole URL.
        String[] parts = target.replaceFirst("^https?://[^/]*", "").split("\\?", 2);
        String query = parts.length > 1 ? parts[1] : "";
        return new Incoming(
                method,
                parts[0],
                decode(parts[0].replace("+", "%2B")),
                query,
                form(query),
                headers,
                body);
    }

    boolean isSchema() {
        return parameters.containsKey("xsd")
                || parameters.containsKey("xsds")
                || (WqlService.serves(this) && path.contains("/dataSources"));
    }

    /** The parameters, with the WQL of a POST's body as {@code query}. */
    Map<String, List<String>> parametersWithPostedQuery() {
        if (!method.equals("POST") || !WqlService.serves(this)) {
            return parameters;
        }
        Map<String, List<String>> all = new LinkedHashMap<>(parameters);
        all.remove("query");
        postedQuery().ifPresent(query -> all.put("query", List.of(query)));
        return all;
    }

    private Optional<String> postedQuery() {
        try {
            return Json.object(Json.read(body)).get("query") instanceof String query
                    ? Optional.of(query)
                    : Optional.empty();
        } catch (IllegalArgumentException notAnObject) {
            return Optional.empty();
        }
    }

    String header(String name) {
        return headers.getOrDefault(name, "");
    }

    /** What follows the scheme in the Authorization header, if that is the scheme. */
    Optional<String> authorization(String scheme) {
        String[] parts = header("Authorization").split(" +", 2);
        return parts.length == 2 && parts[0].equalsIgnoreCase(scheme)
                ? Optional.of(parts[1])
                : Optional.empty();
    }

    /** {@code user:password} from a Basic header; empty text if that is not Base64. */
    Optional<String> basicCredentials() {
        try {
            return authorization("Basic")
                    .map(encoded -> new String(Base64.getDecoder().decode(encoded), UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return Optional.of("");
        }
    }

    static Map<String, List<String>> form(String encoded) {
        Map<String, List<String>> fields = new LinkedHashMap<>();
        for (String pair : encoded.split("&")) {
            if (!pair.isEmpty()) {
                String[] parts = pair.split("=", 2);
                fields.computeIfAbsent(decode(parts[0]), name -> new ArrayList<>())
                        .add(parts.length > 1 ? decode(parts[1]) : "");
            }
        }
        fields.replaceAll((name, values) -> List.copyOf(values));
        return Collections.unmodifiableMap(fields);
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new Refusal(400, "The request has a % that starts no escape. Write it as %25.");
        }
    }
}
