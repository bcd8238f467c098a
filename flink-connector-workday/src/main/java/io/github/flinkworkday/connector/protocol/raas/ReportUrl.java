package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.OptionName;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.http.Address;

import com.dynatrace.hash4j.hashing.Hashing;
import okhttp3.HttpUrl;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A report's address as the user pasted it. Only our prompts and the format are ever changed. */
final class ReportUrl implements Serializable {
    private static final long serialVersionUID = 1L;

    /**
     * A custom report has an owner between the tenant and its name. One of Workday's own has none.
     */
    private static final Pattern TENANT =
            Pattern.compile(
                    "(.*/ccx)/service/(?:customreport2(?=/[^/]+/[^/]+/.)|systemreport2)/([^/]+)/.+");

    private static final Pattern IN_BRACES = Pattern.compile("\\{\\{|\\{[^}]*}");

    /** Spaces where an expression needs a sign: before INTERVAL, and before a time's offset. */
    private static final Pattern MISSING_SIGN =
            Pattern.compile(
                    "(?i)(?<![-+\\s\\p{Z}])[\\s\\p{Z}]+(?=interval\\b)|(?<=\\d:\\d\\d|\\.\\d{1,9}) (?=\\d\\d:\\d\\d)");

    private final String address;

    /** Each as {@code name=value}, still encoded. */
    private final List<String> parameters = new ArrayList<>();

    ReportUrl(Address pasted) {
        this.address = pasted.toString();
        String query = pasted.url().encodedQuery();
        if (query != null) {
            Arrays.stream(query.split("&"))
                    .filter(pair -> !pair.isEmpty())
                    .forEach(parameters::add);
        }
    }

    /** The value of {@code format}, in lower case. */
    String format() {
        String format = decodedParameters().getOrDefault("format", "json");
        return format.isEmpty() ? "xml" : format.toLowerCase(Locale.ROOT);
    }

    /** The pasted parameters, decoded. Of a repeated one, the last. */
    Map<String, String> decodedParameters() {
        Map<String, String> decoded = new LinkedHashMap<>();
        for (String pair : parameters) {
            decoded.put(
                    withQuery(List.of(pair)).queryParameterName(0),
                    withSigns(valueIn(pair), valueIn(pair.replace("+", "%2B"))));
        }
        return decoded;
    }

    private String valueIn(String pair) {
        String value = Objects.toString(withQuery(List.of(pair)).queryParameterValue(0), "");
        // Other values are sent as they were pasted. This one is decoded, and then encoded anew.
        if (value.contains("{")
                && value.contains("\uFFFD")
                && !pair.toUpperCase(Locale.ROOT).contains("%EF%BF%BD")) {
            throw Errors.settings(
                            "%s has an expression beside escapes that are not valid UTF-8.",
                            OptionName.URL)
                    .withRemedy(Remedy.CHECK_URL);
        }
        return value;
    }

    /**
     * In a query, {@code +} is a space. Within braces it is a sign wherever a space makes no sense.
     */
    private static String withSigns(String spaced, String typed) {
        StringBuilder value = new StringBuilder(spaced);
        for (Matcher braces = IN_BRACES.matcher(spaced); braces.find(); ) {
            for (Matcher gap = MISSING_SIGN.matcher(spaced).region(braces.start(), braces.end());
                    gap.find(); ) {
                int sign = typed.indexOf('+', gap.start());
                if (sign >= 0 && sign < gap.end()) {
                    value.setCharAt(sign, '+');
                }
            }
        }
        return value.toString();
    }

    /** Tells a pasted parameter's values from others without showing them: they may be secret. */
    String fingerprintOf(String parameter) {
        String values = withQuery(parameters).queryParameterValues(parameter).toString();
        return String.format("#%08x", Hashing.xxh3_64().hashCharsToInt(values));
    }

    /** If the path has Workday's usual shape. */
    Optional<String> tenantName() {
        return Optional.of(TENANT.matcher(address))
                .filter(Matcher::matches)
                .map(tenant -> tenant.group(2));
    }

    /** The tenant's token endpoint, if the path has Workday's usual shape. */
    @Nullable
    String tokenUrl() {
        Matcher tenant = TENANT.matcher(address);
        return tenant.matches() ? tenant.group(1) + "/oauth2/" + tenant.group(2) + "/token" : null;
    }

    /** The address with our prompts, which replace pasted ones. Those in {@code dropped} go too. */
    HttpUrl withPrompts(Map<String, String> prompts, Set<String> dropped) {
        List<String> query = new ArrayList<>();
        for (String pair : parameters) {
            String name = withQuery(List.of(pair)).queryParameterName(0);
            if (!prompts.containsKey(name) && !dropped.contains(name)) {
                query.add(pair);
            }
        }
        prompts.forEach((name, value) -> query.add(encode(name) + "=" + encode(value)));
        if (!decodedParameters().containsKey("format")) {
            query.add("format=json");
        }
        return withQuery(query);
    }

    /** XML has a schema of its own, since only it has instances and true lists. */
    HttpUrl schema(boolean ofXml) {
        return withQuery(List.of(ofXml ? "xsd" : "xsds"));
    }

    private HttpUrl withQuery(List<String> query) {
        return HttpUrl.get(address)
                .newBuilder()
                .encodedQuery(query.isEmpty() ? null : String.join("&", query))
                .build();
    }

    /** Workday reads {@code !} as its separator of instances, so that stays literal. */
    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("%21", "!");
    }
}
