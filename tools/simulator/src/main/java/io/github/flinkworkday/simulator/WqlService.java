package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The WQL endpoint: checks a request, and answers with a page of a result or of discovery. */
final class WqlService {
    /** The path of the Extend gateway, which starts at {@code /wql}, names no tenant. */
    private static final Pattern PATH =
            Pattern.compile("(?:(?:/ccx)?/api/wql/v1/([^/]*)|/wql/v1)(/.*)?");

    private static final int MOST_ROWS_A_PAGE = 10_000;
    private static final int LONGEST_IN_URL = 2_048;
    private static final int LONGEST_IN_BODY = 16_000;

    private final String tenant;
    private final Wql wql;
    private final SignIn signIn;
    private final Limits limits;

    WqlService(String tenant, Wql wql, SignIn signIn, Limits limits) {
        this.tenant = tenant;
        this.wql = wql;
        this.signIn = signIn;
        this.limits = limits;
    }

    static boolean serves(Incoming request) {
        return PATH.matcher(request.path()).matches();
    }

    Reply answer(Incoming request, int running, Connection connection, Framing framing)
            throws IOException {
        Reply reply;
        try {
            String resource = resource(request);
            signIn.authorizeToken(request);
            limits.admit(running);
            reply =
                    resource.equals("/data")
                            ? data(request, connection, framing)
                            : Reply.json(200, new WqlDiscovery(wql, request).answer(resource));
        } catch (Refusal refusal) {
            reply = refusal.wqlReply();
        }
        return reply.withHeader("Date", Reply.httpDate(wql.clock.instant()))
                .withHeader(
                        "Wd-Stat-Request-Id",
                        "simulated-" + Integer.toHexString(request.rawQuery().hashCode()));
    }

    private String resource(Incoming request) {
        Matcher path = PATH.matcher(request.path());
        if (!path.matches() || (path.group(1) != null && !path.group(1).equals(tenant))) {
            throw new Refusal(404, "There is no such tenant.");
        }
        return Objects.requireNonNullElse(path.group(2), "");
    }

    private Reply data(Incoming request, Connection connection, Framing framing)
            throws IOException {
        Set<WqlQuirk> quirks = wql.quirks();
        boolean posted = request.method().equals("POST");
        if (posted && quirks.contains(WqlQuirk.POST_FORBIDDEN)) {
            throw new Refusal(403, "permission denied");
        }
        String query = query(request);
        Paging paging = Paging.of(request, MOST_ROWS_A_PAGE).atMost(wql.pageCap());
        Optional<WqlResult> cached =
                paging.offset() == 0 ? Optional.empty() : cached(query, quirks);
        WqlResult result = cached.orElseGet(() -> run(query, quirks));

        boolean created = posted && quirks.contains(WqlQuirk.POST_ANSWERS_201);
        List<ReportRow> rows = paging.cut(result.rows());
        Snapshot page =
                new Snapshot(
                        () -> new WqlWriter(result, quirks, created ? query : null),
                        rows,
                        GeneratedRows.NONE);
        limits.run(page, cached.isPresent() ? 0 : result.rows().size(), connection);
        if (cached.isEmpty() || quirks.contains(WqlQuirk.PAGES_RENEW_CACHE)) {
            wql.cache.put(query, result);
        }
        return new Reply(
                created ? 201 : 200,
                Map.of("Content-Type", Format.JSON.contentType),
                page,
                framing,
                rows.size());
    }

    private static String query(Incoming request) {
        if (!List.of("GET", "POST").contains(request.method())) {
            throw new Refusal(405, "A query is sent with GET or POST.");
        }
        List<String> given = request.parametersWithPostedQuery().getOrDefault("query", List.of());
        if (given.size() != 1) {
            throw Refusal.invalidQuery("Send one query.");
        }
        boolean inUrl = request.method().equals("GET");
        String asSent =
                inUrl
                        ? request.rawQuery().replaceFirst("^(?:.*&)?query=([^&]*).*", "$1")
                        : given.get(0);
        int longest = inUrl ? LONGEST_IN_URL : LONGEST_IN_BODY;
        if (asSent.length() > longest) {
            throw Refusal.invalidQuery(
                    "A query by " + request.method() + " has at most " + longest + " characters.");
        }
        return given.get(0);
    }

    private Optional<WqlResult> cached(String query, Set<WqlQuirk> quirks) {
        Optional<WqlResult> cached =
                quirks.contains(WqlQuirk.NO_CACHE) ? Optional.empty() : wql.cache.get(query);
        if (cached.isEmpty() && quirks.contains(WqlQuirk.EXPIRED_CACHE_FAILS)) {
            throw Refusal.invalidQuery("The result has expired. Begin again at offset 0.");
        }
        return cached;
    }

    private WqlResult run(String text, Set<WqlQuirk> quirks) {
        WqlQuery query = WqlParser.parse(text);
        DataSource source =
                wql.find(query.source())
                        .orElseThrow(
                                () ->
                                        Refusal.invalidQuery(
                                                "Enter a valid data source. This data source is invalid: "
                                                        + query.source()
                                                        + "."));
        WqlResult result = new WqlRun(query, source, quirks).result();
        Wql.RowCap cap = wql.rowCap();
        if (result.rows().size() > cap.most()) {
            throw new Refusal(cap.status(), "The result has more than " + cap.most() + " rows.");
        }
        return result;
    }
}
