package io.github.flinkworkday.connector.report;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.report.RequestFailure.Reason;

import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.TimeUtils;

import okhttp3.Call;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;

import javax.annotation.Nullable;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Sends requests, and puts into words why one gave nothing. */
final class Exchange implements Closeable {
    static final int MAX_PEEK = 64 * 1024;

    private static final Pattern PAGE =
            Pattern.compile(
                    "(?is)\\W{0,64}?(<\\?xml[^>]*>\\s*)?<(!doctype\\s+html|html|head|body)\\b");
    private static final Pattern MAINTENANCE =
            Pattern.compile("(?i)maintenance|service update|(currently|temporarily) unavailable");

    final Redactor redactor = new Redactor();
    private final Transport transport;
    private final OkHttpClient client;

    /** Each thread's latest call. The client forgets one once its headers are in. */
    private final Map<Thread, Call> calls = new ConcurrentHashMap<>();

    private volatile boolean closed;

    Exchange(Transport transport) {
        this.transport = transport;
        this.client = transport.newClient(redactor);
    }

    Response send(Request.Builder request) throws RequestFailure {
        Call call = client.newCall(request.header("User-Agent", "flink-workday").build());
        calls.keySet().removeIf(thread -> !thread.isAlive());
        calls.put(Thread.currentThread(), call);
        long began = System.nanoTime();
        try {
            if (closed) {
                call.cancel();
            }
            return call.execute();
        } catch (IOException e) {
            throw broken(e, call.request().url().host(), began);
        }
    }

    /** Explains a failure of the connection, before or during the body. */
    RequestFailure broken(IOException e, String host, long beganNanos) {
        if (System.nanoTime() - beganNanos >= transport.requestTimeout.toNanos()) {
            return new RequestFailure(
                    Reason.TOO_SLOW,
                    "it took longer than 'http.request-timeout' ("
                            + TimeUtils.formatWithHighestUnit(transport.requestTimeout)
                            + ")");
        }
        String said =
                redactor.excerpt(Objects.toString(e.getMessage(), e.getClass().getSimpleName()));
        if (e instanceof SSLPeerUnverifiedException
                || (e instanceof SSLException
                        && ExceptionUtils.findThrowable(e, CertificateException.class)
                                .isPresent())) {
            throw Errors.settings("The certificate of %s is not trusted: %s.", host, said)
                    .withRemedy(Remedy.TRUST_CERTIFICATE);
        }
        if (said.contains("authenticate with proxy")) {
            throw proxyRefusal();
        }
        return new RequestFailure(
                Reason.BROKEN,
                e instanceof UnknownHostException
                        ? "the host " + said + " is unknown"
                        : "the connection to " + host + " failed (" + said + ")");
    }

    static WorkdayException proxyRefusal() {
        return Errors.settings(
                "The proxy refused the request (407). Check 'http.proxy-username' and 'http.proxy-password'.");
    }

    /** Whether a person was meant to read this answer. */
    boolean isPage(Response response) {
        return response.header("Content-Type", "").toLowerCase(Locale.ROOT).contains("text/html");
    }

    static boolean looksLikePage(String start) {
        return PAGE.matcher(start).lookingAt();
    }

    /** Classifies an answer that is neither what was asked for nor a final refusal. */
    RequestFailure passingFailure(Response response) {
        return passingFailure(response, peek(response));
    }

    RequestFailure passingFailure(Response response, String body) {
        int status = response.code();
        String location = response.header("Location", "");
        Reason reason = status >= 500 ? Reason.SERVER_ERROR : Reason.BROKEN;
        if (status == 429) {
            reason = Reason.THROTTLED;
        } else if (status == 406 || status == 413) {
            reason = Reason.TOO_LARGE;
        } else if ((status < 400 || (status == 503 && isPage(response)))
                && MAINTENANCE.matcher(location + " " + body).find()) {
            // Other pages and redirects are more often a wrong URL, which is no reason to wait
            // hours.
            reason = Reason.MAINTENANCE;
        }
        return new RequestFailure(reason, describe(response, body), retryAfter(response));
    }

    String describe(Response response) {
        return describe(response, peek(response));
    }

    String describe(Response response, String body) {
        String said = redactor.excerpt(body);
        String location = response.header("Location");
        return "Workday answered "
                + status(response)
                + (location == null
                        ? ""
                        : ", pointing to "
                                + redactor.excerpt(location.replaceFirst("\\?.*", ""))
                                + " (redirects are not followed)")
                + (said.isEmpty() ? "" : " \"" + said + "\"");
    }

    String status(Response response) {
        return response.code()
                + " ("
                + redactor.excerpt(response.header("Content-Type", "no content type"))
                + ")";
    }

    /** The start of an error's body, or as much of it as arrived. */
    String peek(Response response) {
        try {
            response.body()
                    .source()
                    .timeout()
                    .timeout(transport.stallTimeout.toMillis(), TimeUnit.MILLISECONDS);
            InputStream start = response.peekBody(MAX_PEEK).byteStream();
            return new String(
                    (Body.isGzipped(response) ? new GZIPInputStream(start) : start)
                            .readNBytes(MAX_PEEK),
                    UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    @Nullable
    private static Duration retryAfter(Response response) {
        String seconds = response.header("Retry-After", "").strip();
        if (seconds.matches("\\d{1,12}")) {
            return Duration.ofSeconds(Long.parseLong(seconds));
        }
        Instant until = response.headers().getInstant("Retry-After");
        Instant sent = response.headers().getInstant("Date");
        Duration wait =
                until == null
                        ? Duration.ZERO
                        : Duration.between(sent == null ? Instant.now() : sent, until);
        return wait.compareTo(Duration.ZERO) > 0 ? wait : null;
    }

    /** Aborts what is under way, since a blocked read ignores interrupts. */
    @Override
    public void close() {
        closed = true;
        calls.values().forEach(Call::cancel);
        client.connectionPool().evictAll();
    }
}
