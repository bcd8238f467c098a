package io.github.flinkworkday.simulator;

import java.net.URLDecoder;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/** The HTTP interface through which another process steers a tenant. */
final class ControlService {
    static final String ROOT = "/simulator";

    private static final int MOST_ROWS_LISTED = 100_000;
    private static final String USAGE =
            """
            GET    /simulator/reports                 names, URLs and row counts
            GET    /simulator/reports/NAME/rows       the rows
            POST   /simulator/reports/NAME/rows       add a row, or an array of rows
            PUT    /simulator/reports/NAME/rows       the same, in place of rows with their keys
            PATCH  /simulator/reports/NAME/rows/KEY   set some fields; null empties one
            DELETE /simulator/reports/NAME/rows/KEY   delete a row
            POST   /simulator/reports/NAME/purge      by age: {"column": "Day", "before": "2025-01-01"}
            POST   /simulator/purge                   a person: {"column": "ID", "value": "21001"}
            POST   /simulator/faults                  script a fault: {"status": 503, "times": 2}
            POST   /simulator/faults/release          let stalled responses go on
            DELETE /simulator/faults                  forget all faults
            PUT    /simulator/password                change the password: {"password": "new"}
            DELETE /simulator/access-tokens           expire all access tokens
            GET    /simulator/requests                the request log
            GET    /simulator/token-requests          the log of token requests
            DELETE /simulator/requests                empty both logs
            """;
    private static final Pattern LOOPBACK_HOST =
            Pattern.compile("(?i)(127\\.0\\.0\\.1|localhost)(:\\d+)?");

    private final Tenant tenant;

    ControlService(Tenant tenant) {
        this.tenant = tenant;
    }

    static boolean serves(Incoming request) {
        return (request.rawPath() + "/").startsWith(ROOT + "/");
    }

    Reply answer(Incoming request) {
        // The socket is on loopback, but a web page in a local browser can reach that too.
        if (!request.header("Origin").isEmpty()
                || !LOOPBACK_HOST.matcher(request.header("Host")).matches()) {
            return Reply.text(
                    403,
                    "The control interface answers only at 127.0.0.1 or localhost, and not to web pages.\n");
        }
        List<String> path =
                Stream.of(request.rawPath().split("/"))
                        .skip(2)
                        .map(part -> URLDecoder.decode(part.replace("+", "%2B"), UTF_8))
                        .toList();
        try {
            if (path.size() >= 3 && path.get(0).equals("reports") && path.get(2).equals("rows")) {
                return rows(request, tenant.report(path.get(1)), path.subList(3, path.size()));
            }
            if (path.size() == 3
                    && path.get(0).equals("reports")
                    && path.get(2).equals("purge")
                    && request.method().equals("POST")) {
                return purgeByAge(request, tenant.report(path.get(1)));
            }
            return route(request, request.method() + " " + String.join("/", path));
        } catch (IllegalArgumentException | IllegalStateException e) {
            return Reply.text(400, e.getMessage() + "\n");
        }
    }

    private Reply route(Incoming request, String route) {
        return switch (route) {
            case "GET " -> Reply.text(200, USAGE);
            case "GET reports" ->
                    Reply.json(
                            200, tenant.reports().stream().map(ControlService::describe).toList());
            case "GET requests" -> log(tenant.requests());
            case "GET token-requests" -> log(tenant.tokenRequests());
            case "DELETE requests" -> done(tenant::clearRequests);
            case "POST faults" ->
                    done(
                            () ->
                                    FaultScript.add(
                                            Json.object(Json.read(request.body())),
                                            tenant.faults()));
            case "POST purge" ->
                    done(() -> tenant.purge(text(request, "column"), text(request, "value")));
            case "POST faults/release" -> done(tenant.faults()::release);
            case "DELETE faults" -> done(tenant.faults()::clear);
            case "PUT password" -> done(() -> tenant.signIn().changePassword(password(request)));
            case "DELETE access-tokens" -> done(tenant.signIn()::expireAccessTokens);
            default -> unknown();
        };
    }

    private static Reply rows(Incoming request, Report report, List<String> key) {
        return switch (request.method() + (key.isEmpty() ? "" : " KEY")) {
            case "GET" -> list(report);
            case "POST" -> done(() -> report.add(JsonRows.rows(report.columns(), request.body())));
            case "PUT" -> done(() -> report.put(JsonRows.rows(report.columns(), request.body())));
            case "PATCH KEY" ->
                    done(
                            () ->
                                    report.update(
                                            key,
                                            row -> {
                                                Map<String, Object> fields = row.toMap();
                                                fields.putAll(
                                                        JsonRows.fields(
                                                                report.columns(),
                                                                Json.read(request.body())));
                                                return ReportRow.from(fields);
                                            }));
            case "DELETE KEY" -> done(() -> report.delete(key));
            default -> unknown();
        };
    }

    private static Reply purgeByAge(Incoming request, Report report) {
        Object firstKept = TypedValues.typed(Column.date("before"), text(request, "before"));
        return done(
                () ->
                        report.purgeBefore(
                                text(request, "column"), (LocalDate) requireNonNull(firstKept)));
    }

    private static String text(Incoming request, String field) {
        if (Json.object(Json.read(request.body())).get(field) instanceof String text
                && !text.isEmpty()) {
            return text;
        }
        throw new IllegalArgumentException("Send \"" + field + "\" as text.");
    }

    private static Reply list(Report report) {
        if (report.rowCount() > MOST_ROWS_LISTED) {
            throw new IllegalArgumentException(
                    report.name()
                            + " has more than "
                            + MOST_ROWS_LISTED
                            + " rows. Read it at "
                            + report.url());
        }
        return Reply.json(
                200, report.rows().stream().map(TypedValues::plain).map(JsonRows::toJson).toList());
    }

    private static String password(Incoming request) {
        if (Json.object(Json.read(request.body())).get("password") instanceof String password) {
            return password;
        }
        throw new IllegalArgumentException("Send {\"password\": \"the new one\"}.");
    }

    private static Map<String, Object> describe(Report report) {
        return new TreeMap<>(
                Map.of("name", report.name(), "url", report.url(), "rows", report.rowCount()));
    }

    private static Reply log(List<Request> requests) {
        return Reply.json(200, requests.stream().map(ControlService::entry).toList());
    }

    private static Map<String, Object> entry(Request request) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("number", request.number());
        entry.put("time", request.time().toString());
        entry.put("method", request.method());
        entry.put("rawPath", request.rawPath());
        entry.put("path", request.path());
        entry.put("parameters", request.parameters());
        entry.put("headers", request.headers());
        entry.put("status", request.status());
        entry.put("rows", request.rows());
        entry.put("fault", request.fault());
        entry.put("finished", request.finished());
        return entry;
    }

    private static Reply done(Runnable change) {
        change.run();
        return Reply.text(200, "Done.\n");
    }

    private static Reply unknown() {
        return Reply.text(404, "The control interface has no such request. It has:\n" + USAGE);
    }
}
