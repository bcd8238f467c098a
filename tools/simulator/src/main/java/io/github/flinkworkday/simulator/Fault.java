package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import static java.nio.charset.StandardCharsets.UTF_8;

/** One way for a request to go wrong. Immutable; {@link Faults} says which requests meet it. */
public final class Fault {
    enum Damage {
        NONE,
        STALL_BEFORE_HEADERS,
        DROP_BEFORE_HEADERS,
        STALL_MID_BODY,
        CUT_BY_DROP,
        CUT_CLEANLY
    }

    private static final String MAINTENANCE_PAGE =
            "<!DOCTYPE html><html><head><title>Workday is currently unavailable</title></head>"
                    + "<body><h1>Workday is currently unavailable.</h1><p>We are performing planned maintenance.</p></body></html>";

    // Set only on a fresh copy, before it is handed out.
    @Nullable Function<Incoming, Reply> answer;
    @Nullable Framing framing;
    Damage damage = Damage.NONE;
    long afterRows = -1;
    boolean midRow;
    int trickleBytes = Integer.MAX_VALUE;
    Duration tricklePause = Duration.ZERO;
    private final String name;

    private Fault(String name) {
        this.name = name;
    }

    /** A normal answer, for a gap in a sequence of faults. */
    public static Fault none() {
        return new Fault("");
    }

    /** Any status, with a line of text unless {@link #body} says otherwise. */
    public static Fault status(int status) {
        return status(status, status + ": " + explanation(status));
    }

    public static Fault status(int status, String text) {
        if (status < 200 || status > 599) {
            throw new IllegalArgumentException(
                    "A status is between 200 and 599, not " + status + ".");
        }
        return answering("status " + status, request -> Reply.text(status, text));
    }

    /** 429 without {@code Retry-After}. */
    public static Fault tooManyRequests() {
        return status(429);
    }

    /** 429 with {@code Retry-After} in seconds. */
    public static Fault tooManyRequests(Duration retryAfter) {
        return tooManyRequests(Long.toString(retryAfter.toSeconds()));
    }

    /** 429 with {@code Retry-After} as an HTTP date. */
    public static Fault tooManyRequests(Instant retryAt) {
        return tooManyRequests(Reply.httpDate(retryAt));
    }

    /** 429 with any {@code Retry-After}. */
    public static Fault tooManyRequests(String retryAfter) {
        return status(429).header("Retry-After", retryAfter);
    }

    /** The 500 that no retry mends. */
    public static Fault notAuthorized() {
        return status(500, "500: Processing error occurred. The task submitted is not authorized.");
    }

    /** WQL's error body, with any status, even 200. */
    public static Fault wqlError(int status, String text) {
        return wqlError(status, Map.of("error", text));
    }

    /** WQL's 403 for a missing scope or domain. */
    public static Fault wqlNotPermitted() {
        return wqlError(403, Map.of("error", "permission denied", "code", "S22"));
    }

    /** WQL's 500 for a user who may not see a data source's prompt fields, which no retry mends. */
    public static Fault wqlPromptsNotSecured() {
        return wqlError(
                500,
                "Your security configuration gives no access to these prompt fields: "
                        + Instance.of("prompt").wid());
    }

    private static Fault wqlError(int status, Map<String, String> entry) {
        return status(status).changingAnswer(plain -> Reply.wqlError(status, entry));
    }

    /** 303 to a path on this tenant, so that the log shows a client that follows it. */
    public static Fault maintenanceRedirect() {
        return status(303).header("Location", "/maintenance-page");
    }

    /** An HTML maintenance page, typically with 200 or 503. */
    public static Fault maintenancePage(int status) {
        return status(status).body("text/html; charset=UTF-8", MAINTENANCE_PAGE);
    }

    /** 302 to the given address. */
    public static Fault redirect(String url) {
        return status(302).header("Location", url);
    }

    /** 200 with no bytes at all. */
    public static Fault emptyBody() {
        return status(200).body(Format.JSON.contentType, "");
    }

    /** 401 whose body repeats the Authorization header, its decoded form, and any form fields. */
    public static Fault echoCredentials() {
        return answering(
                "echo credentials",
                request ->
                        Reply.text(
                                401,
                                String.join(
                                                " ",
                                                "401: Rejected",
                                                request.header("Authorization"),
                                                request.basicCredentials().orElse(""),
                                                new String(request.body(), UTF_8))
                                        .trim()));
    }

    /** Sends nothing until {@link Faults#release}, then the whole answer. */
    public static Fault stallBeforeHeaders() {
        return damaging("stall before headers", Damage.STALL_BEFORE_HEADERS, false);
    }

    /** Sends half of the body, and the rest after {@link Faults#release}. */
    public static Fault stallMidBody() {
        return damaging("stall mid-body", Damage.STALL_MID_BODY, true);
    }

    /** Closes the connection without an answer. */
    public static Fault dropConnection() {
        return damaging("drop connection", Damage.DROP_BEFORE_HEADERS, false);
    }

    /** Drops the connection inside a row, after half of the rows. */
    public static Fault cutMidRow() {
        return damaging("cut mid-row", Damage.CUT_BY_DROP, true);
    }

    /** Drops the connection at the end of a row, after half of the rows. */
    public static Fault cutBetweenRows() {
        return damaging("cut between rows", Damage.CUT_BY_DROP, false);
    }

    /** Sends the whole body, a few bytes at a time. */
    public static Fault trickle(int bytes, Duration pause) {
        if (bytes < 1) {
            throw new IllegalArgumentException("A trickle sends at least one byte at a time.");
        }
        Fault fault = new Fault("trickle");
        fault.trickleBytes = bytes;
        fault.tricklePause = pause;
        return fault;
    }

    /** Faults that a client should get over by trying again at once. */
    public static List<Fault> transientFaults() {
        return List.of(
                status(500),
                status(502),
                status(503),
                tooManyRequests(),
                dropConnection(),
                emptyBody(),
                cutMidRow(),
                cutBetweenRows(),
                cutMidRow().cleanly());
    }

    public Fault body(String contentType, String body) {
        return body(contentType, body.getBytes(UTF_8));
    }

    public Fault body(String contentType, byte[] body) {
        Reply.checkHeader("Content-Type", contentType);
        byte[] bytes = body.clone();
        return changingAnswer(reply -> reply.withBody(contentType, bytes));
    }

    public Fault header(String name, String value) {
        Reply.checkHeader(name, value);
        return changingAnswer(reply -> reply.withHeader(name, value));
    }

    /** Cuts or stalls after this many whole rows, or as late as possible if there are fewer. */
    public Fault afterRows(long rows) {
        require(
                breaksBody() && rows >= 0,
                "afterRows takes 0 or more, and is for a cut or a stall in the body.");
        return copy(fault -> fault.afterRows = rows);
    }

    /** Makes a cut look whole to HTTP: only the document is unfinished. */
    public Fault cleanly() {
        require(
                damage == Damage.CUT_BY_DROP || damage == Damage.CUT_CLEANLY,
                "Only a cut can be clean.");
        return copy(fault -> fault.damage = Damage.CUT_CLEANLY);
    }

    public Fault framing(Framing framing) {
        return copy(fault -> fault.framing = framing);
    }

    @Override
    public String toString() {
        return damage == Damage.CUT_CLEANLY ? name + ", cleanly" : name;
    }

    boolean breaksBody() {
        return damage == Damage.STALL_MID_BODY
                || damage == Damage.CUT_BY_DROP
                || damage == Damage.CUT_CLEANLY;
    }

    boolean trickles() {
        return trickleBytes != Integer.MAX_VALUE;
    }

    static String explanation(int status) {
        return switch (status) {
            case 400 -> "Validation error occurred.";
            case 401 -> "Invalid username or password.";
            case 403 -> "Forbidden.";
            case 404 -> "Report not found.";
            case 406 -> "The report is larger than the maximum size.";
            case 429 -> "Too many requests.";
            case 500 -> "Processing error occurred.";
            case 502 -> "Bad gateway.";
            case 503 -> "Service unavailable.";
            case 504 -> "Gateway timeout.";
            default -> "Scripted answer.";
        };
    }

    private static Fault answering(String name, Function<Incoming, Reply> answer) {
        Fault fault = new Fault(name);
        fault.answer = answer;
        return fault;
    }

    private static Fault damaging(String name, Damage damage, boolean midRow) {
        Fault fault = new Fault(name);
        fault.damage = damage;
        fault.midRow = midRow;
        return fault;
    }

    private Fault changingAnswer(UnaryOperator<Reply> change) {
        Function<Incoming, Reply> before = answer;
        if (before == null) {
            throw new IllegalArgumentException(
                    "Only a fault with a status takes a body or a header.");
        }
        return copy(fault -> fault.answer = before.andThen(change));
    }

    private Fault copy(Consumer<Fault> change) {
        Fault copy = new Fault(name);
        copy.answer = answer;
        copy.framing = framing;
        copy.damage = damage;
        copy.afterRows = afterRows;
        copy.midRow = midRow;
        copy.trickleBytes = trickleBytes;
        copy.tricklePause = tricklePause;
        change.accept(copy);
        return copy;
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
