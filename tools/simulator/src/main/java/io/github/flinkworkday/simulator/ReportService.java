package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The report endpoint: finds the report that a request names, and runs it. */
final class ReportService {
    /** The owner of Workday's own reports, whose addresses show none. */
    static final String NO_OWNER = "";

    private static final Pattern TENANT_IN_PATH =
            Pattern.compile("/ccx/service/(?:custom|system)report2/([^/]*)");

    private interface Source {
        Reply answer(Incoming request, Connection connection) throws IOException;
    }

    private final String tenant;
    private final SignIn signIn;
    private final Limits limits;
    private final Map<String, Source> sources = new ConcurrentHashMap<>();
    private final Map<String, Body> savedSchemas = new ConcurrentHashMap<>();
    private volatile Framing framing = Framing.CHUNKED;

    ReportService(String tenant, SignIn signIn, Limits limits) {
        this.tenant = tenant;
        this.signIn = signIn;
        this.limits = limits;
    }

    void framing(Framing framing) {
        this.framing = framing;
    }

    Framing framing() {
        return framing;
    }

    void add(Report report) {
        sources.put(
                path(report.owner(), report.name()),
                (request, connection) -> {
                    if (request.isSchema()) {
                        return Reply.of(
                                200,
                                Format.XML.contentType,
                                report.schema(request.parameters().containsKey("xsds")));
                    }
                    List<String> formats = request.parameters().getOrDefault("format", List.of());
                    if (formats.size() > 1) {
                        throw Refusal.validation("The format was given more than once.");
                    }
                    Format format = Format.requested(formats.isEmpty() ? null : formats.get(0));
                    Snapshot snapshot =
                            report.run(format, Selection.byPrompts(request.parameters()));
                    limits.run(snapshot, snapshot.count(), connection);
                    return Reply.report(format, snapshot, framing, snapshot.count());
                });
    }

    void addSaved(String name, Format format, Body body) {
        sources.put(
                path(Tenant.DEFAULT_OWNER, name),
                (request, connection) -> {
                    if (request.isSchema()) {
                        Body schema = savedSchemas.get(name);
                        if (schema == null) {
                            throw new Refusal(404, "No schema is available for this report.");
                        }
                        return Reply.report(Format.XML, schema, Framing.CONTENT_LENGTH, 0);
                    }
                    limits.run(body, 0, connection);
                    return Reply.report(format, body, framing, -1);
                });
    }

    void addSavedSchema(String name, Body schema) {
        savedSchemas.put(name, schema);
    }

    void remove(Report report) {
        sources.remove(path(report.owner(), report.name()));
    }

    Reply answer(Incoming request, int running, Connection connection) throws IOException {
        Matcher asked = TENANT_IN_PATH.matcher(request.path());
        if (!asked.lookingAt()) {
            throw new Refusal(404, "Not found.");
        }
        if (!asked.group(1).equals(tenant)) {
            throw new Refusal(503, Fault.explanation(503));
        }
        if (!request.method().equals("GET")) {
            throw new Refusal(405, "A report is read with GET.");
        }
        signIn.authorize(request);
        limits.admit(running);
        Source source = sources.get(request.path());
        if (source == null) {
            throw new Refusal(404, Fault.explanation(404));
        }
        return source.answer(request, connection);
    }

    String rawPath(String owner, String name) {
        return path(encode(tenant), encode(owner), encode(name));
    }

    static String encode(String segment) {
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20").replace("%40", "@");
    }

    private String path(String owner, String name) {
        return path(tenant, owner, name);
    }

    private static String path(String tenant, String owner, String name) {
        return owner.equals(NO_OWNER)
                ? "/ccx/service/systemreport2/%s/%s".formatted(tenant, name)
                : "/ccx/service/customreport2/%s/%s/%s".formatted(tenant, owner, name);
    }
}
