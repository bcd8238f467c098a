package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An entry of the request log. Immutable, and free of secrets. */
public final class Request {
    private static final Pattern SECRET_NAME =
            Pattern.compile(
                    "(?i).*(authorization|cookie|password|secret|token|assertion|api-?key).*");
    private static final Pattern FROM = Pattern.compile("(?i)\\sFROM\\s+(\\w+)");
    private static final String MASK = "***";

    private final int number;
    private final Instant time;
    private final Incoming masked;
    private final int status;
    private final long rows;
    @Nullable private final String fault;
    private final boolean finished;

    private Request(
            int number,
            Instant time,
            Incoming masked,
            int status,
            long rows,
            @Nullable String fault,
            boolean finished) {
        this.number = number;
        this.time = time;
        this.masked = masked;
        this.status = status;
        this.rows = rows;
        this.fault = fault;
        this.finished = finished;
    }

    /** For a token request, {@code parameters} are the fields of its form. */
    static Request arrived(
            int number, Instant time, Incoming request, Map<String, List<String>> parameters) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        request.headers()
                .forEach(
                        (name, value) ->
                                headers.put(
                                        name,
                                        isSecret(name)
                                                ? value.replaceFirst(
                                                        "(?is)^(Basic |Bearer )?.*", "$1" + MASK)
                                                : value));
        Map<String, List<String>> shown = new LinkedHashMap<>(parameters);
        shown.replaceAll((name, values) -> isSecret(name) ? List.of(MASK) : values);
        String query =
                Stream.of(request.rawQuery().split("&", -1))
                        .map(
                                pair ->
                                        isSecret(pair.split("=", 2)[0])
                                                ? pair.replaceFirst("=.*", "=" + MASK)
                                                : pair)
                        .collect(Collectors.joining("&"));
        Incoming masked =
                new Incoming(
                        request.method(),
                        request.rawPath(),
                        request.path(),
                        query,
                        Collections.unmodifiableMap(shown),
                        Collections.unmodifiableMap(headers),
                        new byte[0]);
        return new Request(number, time, masked, 0, 0, null, false);
    }

    private static boolean isSecret(String name) {
        return SECRET_NAME.matcher(name).matches();
    }

    Request answered(Reply reply, Fault met) {
        boolean silent = met.damage == Fault.Damage.DROP_BEFORE_HEADERS;
        return new Request(
                number,
                time,
                masked,
                silent ? 0 : reply.status(),
                silent ? 0 : reply.rows(),
                met.toString().isEmpty() ? null : met.toString(),
                false);
    }

    Request asFinished() {
        return new Request(number, time, masked, status, rows, fault, true);
    }

    /** The place in the log, from 1. */
    public int number() {
        return number;
    }

    /** When it arrived, by the tenant's clock. */
    public Instant time() {
        return time;
    }

    public String method() {
        return masked.method();
    }

    public String rawPath() {
        return masked.rawPath();
    }

    public String path() {
        return masked.path();
    }

    /** The data source that a WQL query names, or else the last part of the path. */
    public String report() {
        Matcher from = FROM.matcher(Objects.requireNonNullElse(query(), ""));
        return from.find() ? from.group(1) : path().substring(path().lastIndexOf('/') + 1);
    }

    /** The WQL of a GET or a POST, or null. */
    @Nullable
    public String query() {
        return parameter("query");
    }

    public String rawQuery() {
        return masked.rawQuery();
    }

    /** The decoded query with all repeats, or a token request's form. */
    public Map<String, List<String>> parameters() {
        return masked.parameters();
    }

    /** A parameter's first value, or null. */
    @Nullable
    public String parameter(String name) {
        List<String> values = parameters().get(name);
        return values == null ? null : values.get(0);
    }

    /** The day with which a date or moment parameter starts. The request must have it. */
    public LocalDate date(String name) {
        return LocalDate.parse(
                Objects.requireNonNull(parameter(name), () -> "No " + name + " in " + this)
                        .substring(0, 10));
    }

    /** Whether it asks for {@code ?xsd}, {@code ?xsds} or anything of WQL's discovery. */
    public boolean isSchema() {
        return masked.isSchema();
    }

    /** The headers, by names in any case. Of an Authorization header only the scheme is kept. */
    public Map<String, String> headers() {
        return masked.headers();
    }

    @Nullable
    public String header(String name) {
        return headers().get(name);
    }

    /** The status of the answer, or 0 if there is none, or none yet. */
    public int status() {
        return status;
    }

    /** The rows of the whole answer, also if it was cut; -1 for a saved response. */
    public long rows() {
        return rows;
    }

    /** The name of the scripted fault that it met, or null. */
    @Nullable
    public String fault() {
        return fault;
    }

    /** Whether the answer has ended, well or badly. */
    public boolean finished() {
        return finished;
    }

    @Override
    public String toString() {
        return "#"
                + number
                + " "
                + method()
                + " "
                + rawPath()
                + (rawQuery().isEmpty() ? "" : "?" + rawQuery())
                + " -> "
                + (status == 0 ? "no answer" : status)
                + (rows > 0 ? ", " + rows + (rows == 1 ? " row" : " rows") : "")
                + (fault == null ? "" : " (fault: " + fault + ")");
    }
}
