package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.math.BigDecimal;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class WqlTest extends TenantFixture {
    private static final Instance LEEDS = Instance.of("Leeds", "1a").withId("Location_ID", "LDS");

    private final Wql wql = tenant.wql();
    private final Report people =
            Report.named("people")
                    .columns(
                            Column.text("id"),
                            Column.text("name"),
                            Column.decimal("fte"),
                            Column.bool("active"),
                            Column.dateTime("seen"),
                            Column.instance("site").withIdTypes("WID", "Location_ID"),
                            Column.money("pay"),
                            Column.multiInstance("tags"),
                            Column.group("lines", Column.text("account"), Column.decimal("share")))
                    .key("id")
                    .row(
                            "A",
                            "Zo\u00eb",
                            "0.80",
                            true,
                            "2025-03-01T10:00:00.500Z",
                            LEEDS,
                            Money.of("412.5", "GBP"),
                            List.of(Instance.of("x", "2b")),
                            List.of(
                                    Map.of("account", "rent", "share", 60),
                                    Map.of("account", "food", "share", 40)))
                    .row("B", "zoe ", 0, false, "2025-03-01T10:00:01Z", "York", 7, "", "")
                    .row("C", "", "", "", "", "", "", "", "")
                    .build();
    private final DataSource source = wql.serve(people);
    private String token;

    @BeforeEach
    void signIn() {
        wql.serve(journal);
        tenant.signIn().tokenLifetime(Duration.ofDays(99));
        String form =
                "grant_type=refresh_token&client_id=simulated-client&client_secret=simulated-client-secret&refresh_token=simulated-refresh-token";
        token =
                (String)
                        object(
                                        send(HttpRequest.newBuilder(
                                                                URI.create(
                                                                        tenant.signIn().tokenUrl()))
                                                        .header(
                                                                "Content-Type",
                                                                "application/x-www-form-urlencoded")
                                                        .POST(
                                                                HttpRequest.BodyPublishers.ofString(
                                                                        form)))
                                                .body())
                                .get("access_token");
    }

    @Test
    void eachTypeHasItsWireFormAndEmptyFieldsHaveNoKey() {
        assertThat(
                        query(
                                        "SELECT id AS who, fte, active, seen, site, pay, tags FROM people WHERE id in ('A', \"C\")")
                                .body())
                .isEqualTo(
                        json(
                                "{'total':2,'data':[{'who':'A','fte':'0.80','active':true,'seen':'2025-03-01T02:00:00.500-08:00','site':{'descriptor':'Leeds','id':'1a'},"
                                        + "'pay':{'currency':'GBP','value':412.5},'tags':[{'descriptor':'x','id':'2b'}]},{'who':'C'}]}"));
        assertThat(column("SELECT workdayID FROM people LIMIT 1"))
                .isEqualTo(source.workdayId("A"))
                .hasSize(32);
    }

    @Test
    void formsThatAreUnsureCanBeSwitchedOn() {
        wql.enable(
                WqlQuirk.MOMENTS_IN_UTC,
                WqlQuirk.CURRENCY_VALUE_AS_TEXT,
                WqlQuirk.RELATED_WITH_IDS);
        people.enable(
                Quirk.BARE_JSON_VALUES,
                Quirk.EMPTY_FIELDS_AS_EMPTY_TEXT,
                Quirk.EMPTY_REPORT_AS_EMPTY_OBJECT);

        assertThat(
                        query(
                                        "SELECT fte, seen, pay, site{Location_ID}, tags FROM people WHERE id != 'B'")
                                .body())
                .contains(
                        json(
                                "{'fte':0.80,'seen':'2025-03-01T10:00:00.500Z','pay':{'currency':'GBP','value':'412.5'},'site':{'descriptor':'Leeds','id':'1a','Location_ID':'LDS'}"),
                        json("{'fte':'','seen':'','pay':'','site':'','tags':[]}"));
        assertThat(query("SELECT id FROM people WHERE id = 'Z'").body())
                .isEqualTo(json("{'total':0}"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            name = 'zoe '                          | B  |
            name = 'ZOE '                          |    |
            name = 'ZOE '                          | B  | TEXT_IGNORES_CASE
            name = 'Zoe'                           | A  | TEXT_IGNORES_ACCENTS_AND_PADDING
            name startswith 'z' OR name endswith 'x' | B |
            name not contains 'Z'                  | B  |
            name not contains 'Z'                  | BC | EMPTY_PASSES_NEGATIONS
            fte = 0.8                              | A  |
            fte < 0.5                              | B  |
            fte < 0.5                              | BC | EMPTY_IS_LOWEST
            fte >= 0.5                             | AC | EMPTY_IS_HIGHEST
            active = false                         | BC | EMPTY_IS_ZERO_OR_FALSE
            fte is not empty                       | AB |
            fte is not empty                       | A  | EMPTY_IS_ZERO_OR_FALSE
            seen > '2025-03-01 10:00:00Z'          | AB |
            seen > '2025-03-01 02:00:00'           | B  | MOMENTS_COMPARE_BY_SECOND
            site in (1a, 9f) AND tags = (2b)       | A  |
            site not in (Location_ID = LDS)        | B  |
            pay > 7 OR id = 'C' AND name is empty  | AC |
            (pay > 7 OR id = 'C') AND name is empty | C |
            """)
    void conditionsPickRowsAsTheQuirksSay(String condition, String ids, WqlQuirk quirk) {
        Optional.ofNullable(quirk).ifPresent(wql::enable);

        assertThat(column("SELECT id FROM people WHERE " + condition))
                .isEqualTo(Objects.requireNonNullElse(ids, ""));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            SELECT id FORM people                           | at or near 'FORM'
            SELECT * FROM people                            | at or near '*'
            SELECT id FROM people WHERE name = 'O''Neil'    | at or near ''Neil''
            SELECT ID FROM people                           | This field is invalid: ID
            SELECT site.id FROM people                      | in braces
            SELECT id, id FROM people                       | more than once
            SELECT id FROM nobody                           | This data source is invalid: nobody
            SELECT id FROM people WHERE site = 'Leeds'      | valid value for site
            SELECT id FROM people WHERE seen > '2025-03-01T10:00:00Z' | valid value for seen
            SELECT id FROM people WHERE active > false      | not valid for active
            SELECT id, COUNT() FROM people                  | must be in GROUP BY
            SELECT id FROM people LIMIT 1000000             | below 1000000
            SELECT id FROM people (dataSourceFilter = none) | valid dataSourceFilter
            SELECT id FROM people (entryMoment = '2025-01-01 00:00:00Z') | not a parameter
            PARAMETERS To = '2025-03-09' SELECT ID FROM Journal (To = '2025-03-09') | more than once
            """)
    void badQueriesGetTheErrorBody(String text, String message) {
        HttpResponse<String> response = query(text);

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat((String) objects(object(response.body()).get("errors")).get(0).get("error"))
                .contains(message);
    }

    @Test
    void rowsAreOrderedGroupedAndTheirMembersFiltered() {
        assertThat(column("SELECT id FROM people ORDER BY fte DESC")).isEqualTo("ABC");
        assertThat(column("SELECT id FROM people ORDER BY fte ASC, id LIMIT 2")).isEqualTo("CB");
        assertThat(
                        query(
                                        "SELECT lines{account} FROM people WHERE ON lines share < 50 WHERE id = 'A'")
                                .body())
                .contains(json("[{'lines':[{'account':'food'}]}]"));
        journal.add(ReportRow.of("ID", "D", "Day", "2025-03-10", "Amount", 4));
        assertThat(
                        query(
                                        "SELECT Day, COUNT() AS n, SUM(Amount), AVG(Amount), MIN(ID) FROM Journal GROUP BY Day HAVING COUNT() > 1")
                                .body())
                .contains(
                        json(
                                "[{'Day':'2025-03-10','n':'2','sum_Amount':'7','avg_Amount':'3.5','min_ID':'C'}]"));
        assertThat(column("SELECT COUNT(DISTINCT Day) FROM Journal")).isEqualTo("3");
    }

    @Test
    void aLongRelatedListIsCutOrFails() {
        people.update("A", "lines", Collections.nCopies(501, Map.of("share", 1)));
        String text = "SELECT lines{share} FROM people";

        assertThat(objects(rows(query(text)).get(0).get("lines"))).hasSize(500);
        wql.enable(WqlQuirk.LONG_LISTS_FAIL);
        assertThat(query(text).statusCode()).isEqualTo(400);
    }

    @Test
    void promptsAndFiltersNarrowTheSource() {
        wql.source("Journal")
                .addFilter("small", row -> row.get("Amount", BigDecimal.class).intValue() < 3)
                .requireFilter();

        assertThat(query("SELECT ID FROM Journal").body()).contains("requires a dataSourceFilter");
        assertThat(
                        column(
                                "PARAMETERS To = '2025-03-31' SELECT ID FROM Journal (dataSourceFilter = small)"))
                .isEqualTo("AB");
        assertThat(column("SELECT ID FROM Journal (dataSourceFilter = small, To = '2025-03-08')"))
                .isEqualTo("A");
    }

    @Test
    void laterPagesComeFromTheCacheUntilItExpires() {
        assertThat(page(0)).isEqualTo("3 A");
        journal.delete("A");
        assertThat(page(1)).isEqualTo("3 B");
        clock.advance(Duration.ofMinutes(30));
        assertThat(page(1)).isEqualTo("2 C");
        journal.delete("B");
        assertThat(page(0)).isEqualTo("1 C");

        wql.enable(WqlQuirk.EXPIRED_CACHE_FAILS).expireCache();
        assertThat(at("/data?offset=1&query=" + encode("SELECT ID FROM Journal")).body())
                .contains("expired");
    }

    @ParameterizedTest
    @EnumSource(names = {"NO_CACHE", "PAGES_RENEW_CACHE"})
    void theCacheMayBeAbsentOrRenewedByEachPage(WqlQuirk quirk) {
        wql.enable(quirk);
        page(0);
        journal.delete("A");
        for (int i = 0; i < 2; i++) {
            clock.advance(Duration.ofMinutes(20));
            assertThat(page(1)).isEqualTo(quirk == WqlQuirk.NO_CACHE ? "2 C" : "3 B");
        }
    }

    @Test
    void thePastIsReadByEffectiveDateAndByEntryMoment() {
        Report staff =
                wql.serve(
                                Report.named("staff")
                                        .columns(Column.text("id"), Column.text("job"))
                                        .key("id")
                                        .build())
                        .keepEntryHistory()
                        .report();
        staff.hire(LocalDate.of(2024, 1, 1), ReportRow.of("id", "A", "job", "clerk"));
        clock.advance(Duration.ofDays(2));
        staff.change(LocalDate.of(2024, 6, 1), "A", "job", "chief");
        String july = "SELECT job FROM staff (effectiveAsOfDate = '2024-07-01'";

        assertThat(column("SELECT job FROM staff (effectiveAsOfDate = '2024-05-31')"))
                .isEqualTo("clerk");
        assertThat(column(july + ")")).isEqualTo("chief");
        assertThat(column(july + ", entryMoment = '2025-03-11 12:00:00Z')")).isEqualTo("clerk");
        assertThat(column(july + ", entryDate = '2025-03-09')")).isEmpty();
        staff.purge("id", "A");
        assertThat(column(july + ", entryDate = '2025-03-11')")).isEmpty();
    }

    @Test
    void longQueriesNeedPostWhichMayBeForbidden() {
        String text = "SELECT ID FROM Journal WHERE ID != '" + "x".repeat(2048) + "'";

        assertThat(query(text).statusCode()).isEqualTo(400);
        assertThat(rows(post(text))).hasSize(3);
        assertThat(tenant.requests().get(1).query()).isEqualTo(text);
        assertThat(tenant.requests().get(1).report()).isEqualTo("Journal");
        assertThat(post(text + " ".repeat(16_000)).statusCode()).isEqualTo(400);
        wql.enable(WqlQuirk.POST_ANSWERS_201);
        assertThat(post(text).statusCode()).isEqualTo(201);
        wql.enable(WqlQuirk.POST_FORBIDDEN);
        assertThat(post(text).statusCode()).isEqualTo(403);
    }

    @Test
    void signInLimitsAndFaultsHoldAsForReports() {
        String data = "/data?query=" + encode("SELECT ID FROM Journal");

        assertThat(get(wql.url() + data).statusCode()).isEqualTo(401);
        assertThat(List.of("/api/wql/v1/acme", "/wql/v1"))
                .allSatisfy(
                        prefix ->
                                assertThat(rows(send(bearer(tenant.baseUrl() + prefix + data))))
                                        .hasSize(3));
        assertThat(at(data + "&limit=10001").statusCode()).isEqualTo(400);
        tenant.faults()
                .next(Fault.cutBetweenRows().afterRows(1).cleanly(), Fault.wqlNotPermitted());
        assertThat(at(data).body()).isEqualTo(json("{'total':3,'data':[{'ID':'A'}"));
        assertThat(at(data).body()).contains("S22");
        wql.maxResultRows(2, 500);
        assertThat(at(data + "&limit=1").statusCode()).isEqualTo(500);
        assertThat(column("SELECT ID FROM Journal LIMIT 2")).isEqualTo("AB");
    }

    @Test
    void aPageMayBeShorterThanAskedAndTellsTheTenantsTime() {
        wql.maxPageRows(2);
        HttpResponse<String> response = query("SELECT ID FROM Journal");

        assertThat(rows(response)).hasSize(2);
        assertThat(response.body()).startsWith(json("{'total':3,"));
        assertThat(response.headers().firstValue("Date").orElseThrow())
                .startsWith("Mon, 10 Mar 2025 ");
    }

    @Test
    void generatedRowsAreTheEditableOnesAndAWindowNeedsNoScan() {
        String text =
                " WHERE Journal_Date >= '2025-01-10' AND Journal_Date < '2025-01-12' AND Posted = true ORDER BY Journal_ID";
        wql.serve(SampleReport.payrollJournal().named("held").editable());
        wql.serve(SampleReport.payrollJournal().named("computed").generated());
        wql.serve(SampleReport.payrollJournal().named("huge").rows(86_000_000).generated());

        assertThat(column("SELECT Journal_ID FROM computed" + text))
                .isNotEmpty()
                .isEqualTo(column("SELECT Journal_ID FROM held" + text));
        assertThat(column("SELECT COUNT() FROM huge WHERE Journal_Date > '2025-02-11'"))
                .isEqualTo("2000000");
        assertThat(
                        column(
                                "SELECT workdayID FROM huge WHERE (Journal_Date > '2025-02-11' AND Journal_Date <= '2025-02-12') OR Journal_Date is empty ORDER BY workdayID LIMIT 1"))
                .isEqualTo(wql.source("huge").workdayId("J84000001"));
    }

    @Test
    void discoveryComesInPagesAndMatchesPrefixes() {
        for (int i = 0; i < 120; i++) {
            wql.serve(Report.named("people" + i).columns(Column.text("id")).build());
        }
        List<Map<String, Object>> found = rows(at("/dataSources?alias=people&limit=100"));
        String path = "/dataSources/" + found.get(0).get("id");

        assertThat(found).hasSize(100);
        assertThat(rows(at("/dataSources?alias=people&limit=100&offset=100"))).hasSize(21);
        assertThat(at("/dataSources?limit=101").statusCode()).isEqualTo(400);
        assertThat(object(at(path).body()))
                .containsEntry("alias", "people")
                .containsEntry("supportsEntryDate", false);
        assertThat(rows(at(path + "/fields?alias=s")))
                .extracting(field -> field.get("type"))
                .containsExactly("Date Time", "Single instance");
        assertThat(
                        at(path
                                        + "/fields/"
                                        + rows(at(path + "/fields?alias=lines")).get(0).get("id"))
                                .body())
                .contains("account", "share");
        people.enable(Quirk.NO_SCHEMA);
        assertThat(at(path + "/fields").statusCode()).isEqualTo(404);
        assertThat(tenant.requests()).allMatch(Request::isSchema);
    }

    @Test
    void theSampleWorkersHaveYearsOfHistory() {
        SampleSources.addTo(tenant, 1, 200, LocalDate.of(2025, 3, 10));
        String then = " (effectiveAsOfDate = '2022-03-31')";

        assertThat(column("SELECT COUNT() FROM allWorkers")).isEqualTo("200");
        assertThat(column("SELECT COUNT() FROM allWorkers" + then + " WHERE workerActive = true"))
                .isEqualTo(column("SELECT COUNT() FROM allActiveEmployees" + then));
        assertThat(Integer.parseInt(column("SELECT COUNT() FROM allActiveEmployees" + then)))
                .isBetween(40, 100);
    }

    private HttpRequest.Builder bearer(String url) {
        return HttpRequest.newBuilder(URI.create(url)).header("Authorization", "Bearer " + token);
    }

    private HttpResponse<String> at(String path) {
        return send(bearer(wql.url() + path));
    }

    private HttpResponse<String> query(String text) {
        return at("/data?limit=10000&query=" + encode(text));
    }

    private HttpResponse<String> post(String text) {
        return send(
                bearer(wql.url() + "/data")
                        .POST(
                                HttpRequest.BodyPublishers.ofString(
                                        Json.write(Map.of("query", text)))));
    }

    /** The total, and the one row at an offset. */
    private String page(int offset) {
        HttpResponse<String> response =
                at("/data?limit=1&offset=" + offset + "&query=" + encode("SELECT ID FROM Journal"));
        return object(response.body()).get("total") + " " + rows(response).get(0).get("ID");
    }

    /** The values of a query's one column, run together. */
    private String column(String text) {
        return rows(query(text)).stream()
                .flatMap(row -> row.values().stream())
                .map(String::valueOf)
                .collect(Collectors.joining());
    }

    private static List<Map<String, Object>> rows(HttpResponse<String> response) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return objects(object(response.body()).get("data"));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }
}
