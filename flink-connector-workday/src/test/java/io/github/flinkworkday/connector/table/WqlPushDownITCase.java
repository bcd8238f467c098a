package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.LogCapture;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.Tenant;
import io.github.flinkworkday.simulator.WqlQuirk;

import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.InputStream;
import java.net.URI;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class WqlPushDownITCase {
    private static final String COLUMNS =
            "workdayID STRING NOT NULL, id STRING, name STRING, fte DECIMAL(38, 18), grade INT, pay DECIMAL(38, 18), active BOOLEAN, hired DATE, seen TIMESTAMP_LTZ(3), site STRING";
    private static final String QUERY =
            "SELECT workdayID, id, fullName AS name, fte, grade, pay, active, hired, seen, site FROM people";

    /** Those that bear on which rows meet a condition. */
    private static final List<WqlQuirk> SWITCHES =
            List.of(
                    WqlQuirk.TEXT_IGNORES_CASE,
                    WqlQuirk.TEXT_IGNORES_ACCENTS_AND_PADDING,
                    WqlQuirk.EMPTY_PASSES_NEGATIONS,
                    WqlQuirk.EMPTY_IS_LOWEST,
                    WqlQuirk.EMPTY_IS_HIGHEST,
                    WqlQuirk.EMPTY_IS_ZERO_OR_FALSE,
                    WqlQuirk.MOMENTS_COMPARE_BY_SECOND);

    private static final long SEED = Long.getLong("filters.seed", 1);
    private static final int FILTERS = Integer.getInteger("filters.count", 60);
    private static final int FILTERS_IN_A_JOB = 20;

    private final Tenant tenant = Tenant.start();
    private final TableEnvironment tables = Cluster.batch(1);
    private final RandomFilters random = new RandomFilters(SEED);
    private final Report people =
            tenant.wql()
                    .serve(
                            Report.named("people")
                                    .columns(
                                            Column.text("id"),
                                            Column.text("fullName"),
                                            Column.decimal("fte"),
                                            Column.decimal("grade"),
                                            Column.money("pay"),
                                            Column.bool("active"),
                                            Column.date("hired"),
                                            Column.dateTime("seen"),
                                            Column.instance("site"))
                                    .key("id")
                                    .prompts(Prompt.value("tag", "id").ignored(), Prompt.asOf("On"))
                                    .build())
                    .report();

    @BeforeEach
    void addRowsAndTable() {
        tenant.signIn().required(false);
        for (int i = 0; i < 5 * RandomFilters.TEXTS.size(); i++) {
            String time = orEmpty(RandomFilters.TIMES);
            people.add(
                    ReportRow.of(
                            "id",
                            "P" + i,
                            "fullName",
                            RandomFilters.TEXTS.get(i / 5),
                            "fte",
                            orEmpty(RandomFilters.NUMBERS),
                            "grade",
                            orEmpty(List.of("-1", "0", "1", "2")),
                            "pay",
                            orEmpty(RandomFilters.NUMBERS),
                            "active",
                            orEmpty(List.of("0", "1")),
                            "hired",
                            orEmpty(RandomFilters.DAYS),
                            "seen",
                            time.isEmpty()
                                    ? ""
                                    : time.replace(' ', 'T') + random.pick(List.of("Z", "+09:00")),
                            "site",
                            random.pick(RandomFilters.TEXTS)));
        }
        tables.getConfig().set("table.local-time-zone", "Asia/Tokyo");
        tables.executeSql(
                "CREATE TABLE people (%s) WITH ('connector' = 'workday', 'url' = '%s', 'wql.query' = '%s', 'oauth.client-id' = '%s', 'oauth.client-secret' = '%s', 'oauth.refresh-token' = '%s', 'http.retry-backoff' = '1 ms')"
                        .formatted(
                                COLUMNS,
                                tenant.wql().url(),
                                QUERY,
                                tenant.signIn().clientId(),
                                tenant.signIn().clientSecret(),
                                tenant.signIn().refreshToken()));
    }

    @AfterEach
    void stopTenant() {
        tenant.close();
    }

    /**
     * Flink alone gives each filter's rows. Jobs with push-down must give the same, and the WQL
     * that they sent must bring at least those rows however the tenant's switches stand.
     */
    @Test
    void noPushedFilterChangesAResult() throws Exception {
        List<String> filters =
                Stream.concat(RandomFilters.EDGES.stream(), Stream.generate(random::next))
                        .limit(FILTERS)
                        .toList();
        List<Set<String>> expected = keptByFlinkAlone(filters);
        int narrowed = 0;

        for (int first = 0; first < FILTERS; first += FILTERS_IN_A_JOB) {
            List<Integer> numbers =
                    IntStream.range(first, Math.min(FILTERS, first + FILTERS_IN_A_JOB))
                            .boxed()
                            .toList();
            setSwitches(first / FILTERS_IN_A_JOB % 2 == 0 ? SWITCHES : List.of());
            List<Row> rows =
                    query(
                            numbers.stream()
                                    .map(number -> scan(number, filters.get(number)))
                                    .collect(Collectors.joining(" UNION ALL ")));
            for (int number : numbers) {
                assertThat(
                                rows.stream()
                                        .filter(row -> row.getField(0).equals(number))
                                        .map(row -> row.<String>getFieldAs(1)))
                        .as(filters.get(number))
                        .containsExactlyInAnyOrderElementsOf(expected.get(number));
            }
        }
        for (Request sent : dataRequests()) {
            Matcher tag = Pattern.compile("tag = '(\\d+)'.* WHERE ").matcher(sent.query());
            if (tag.find()) {
                int number = Integer.parseInt(tag.group(1));
                assertBringsUnderEachSwitch(sent, expected.get(number), filters.get(number));
                narrowed += sent.rows() < people.rowCount() ? 1 : 0;
            }
        }
        assertThat(narrowed).as("filters that spared rows").isGreaterThan(FILTERS / 4);
    }

    @Test
    void whatWqlSurelyMatchesIsPushed() {
        Map<String, String> conditions = new LinkedHashMap<>();
        conditions.put("name = 'O''Neil'", "fullName = \"O'Neil\"");
        conditions.put("name IN ('Ann', 'Zoe')", "fullName in ('Ann', 'Zoe')");
        conditions.put(
                "name LIKE 'A%' OR name LIKE '%e' OR name LIKE '%o%'",
                "(fullName startswith 'A' OR fullName endswith 'e' OR fullName contains 'o')");
        conditions.put(
                "name IS NULL OR (grade > 0.5 AND name <> 'Ann')",
                "(fullName is empty OR grade > 0.5)");
        conditions.put("0.80 >= fte", "fte <= 0.8");
        conditions.put("fte = 1", "fte = 1");
        conditions.put("grade <> 2", "grade != 2");
        conditions.put("NOT active", "active = false");
        conditions.put("hired > '2025-03-08'", "hired >= '2025-03-09'");
        conditions.put(
                "seen >= TIMESTAMP '2025-03-09 19:00:00.400'", "seen >= '2025-03-08 19:00:00Z'");
        conditions.put("seen > '2025-03-09 19:00:00.400'", "seen >= '2025-03-09 10:00:00Z'");
        conditions.put(
                "seen <= CAST(TIMESTAMP '2025-03-09 19:00:00.400' AS TIMESTAMP_LTZ(3))",
                "seen <= '2025-03-09 10:00:01Z'");

        query(
                conditions.keySet().stream()
                        .map(filter -> "SELECT id FROM people WHERE " + filter)
                        .collect(Collectors.joining(" UNION ALL ")));

        assertThat(dataRequests())
                .extracting(request -> request.query().replaceFirst(".* WHERE ", ""))
                .containsExactlyInAnyOrderElementsOf(conditions.values());
    }

    @Test
    void onlyTheUsedColumnsAreAskedForUnlessTheRawRowIs() {
        tables.executeSql("CREATE TABLE with_raw (`raw` STRING METADATA) LIKE people");

        assertThat(query("SELECT name, hired FROM people WHERE site = 'Zoe'")).isNotEmpty();
        assertThat(query("SELECT COUNT(*) FROM people")).containsExactly(Row.of(people.rowCount()));
        query("SELECT id, `raw` FROM with_raw");

        assertThat(dataRequests())
                .extracting(Request::query)
                .containsExactly(
                        "SELECT fullName AS name, hired, site FROM people",
                        "SELECT workdayID FROM people",
                        QUERY);
    }

    @Test
    void aFilterNeverLetsAnEarlierVersionOfAKeyWin() {
        people.clear()
                .add(
                        ReportRow.of(
                                "id", "old", "fullName", "Ann", "grade", 1, "hired", "2025-01-01"),
                        ReportRow.of(
                                "id", "new", "fullName", "Ann", "grade", 2, "hired", "2025-02-01"));
        tables.executeSql("CREATE TABLE by_name WITH ('sequence-by' = 'hired') LIKE people");
        tables.executeSql("ALTER TABLE by_name ADD PRIMARY KEY (name) NOT ENFORCED");
        tables.executeSql("CREATE TABLE by_id (PRIMARY KEY (workdayID) NOT ENFORCED) LIKE people");

        assertThat(query("SELECT id FROM by_name WHERE grade = 1 AND name LIKE 'A%'")).isEmpty();
        assertThat(query("SELECT id FROM by_id WHERE grade = 1")).containsExactly(Row.of("old"));
        assertThat(dataRequests())
                .extracting(request -> request.query().replaceFirst(".* WHERE ", ""))
                .containsExactly("fullName startswith 'A'", "grade = 1");
        assertThat(query("SELECT COUNT(*) FROM by_name")).containsExactly(Row.of(1L));
    }

    @Test
    void filtersStayInFlinkWhereWorkdayWouldJudgeOtherValuesOrRows() {
        tenant.wql().enable(WqlQuirk.POST_FORBIDDEN);
        String manyIds =
                IntStream.range(0, 200)
                        .mapToObj(i -> "'P" + 2 * i + "'")
                        .collect(Collectors.joining(", "));
        String limited = "people /*+ OPTIONS('wql.query' = '" + QUERY + " LIMIT 5') */";
        String hashed =
                "people /*+ OPTIONS('hash-columns' = 'name', 'hash-secret' = 'a long enough secret for hashing') */";

        List<Row> counts =
                query(
                        "SELECT (SELECT COUNT(*) FROM people WHERE id IN (%s)), (SELECT COUNT(*) FROM %s WHERE name = 'Ann'), (SELECT COUNT(*) FROM %s WHERE name LIKE '%%a%%') > 60"
                                .formatted(manyIds, limited, hashed));

        assertThat(counts).containsExactly(Row.of(people.rowCount() / 2, 0L, true));
        assertThat(dataRequests()).noneMatch(request -> request.query().contains("WHERE"));
    }

    @Test
    void aLimitGoesToWorkdayOnlyWhereEachRowOfTheResponseCounts() {
        tables.executeSql("CREATE TABLE by_id (PRIMARY KEY (workdayID) NOT ENFORCED) LIKE people");

        assertThat(query("SELECT id FROM people LIMIT 3")).hasSize(3);
        assertThat(query("SELECT id FROM people WHERE name <> 'ann' LIMIT 7")).hasSize(7);
        assertThat(query("SELECT id FROM by_id LIMIT 2")).hasSize(2);
        assertThat(dataRequests())
                .extracting(Request::query)
                .filteredOn(text -> text.contains("LIMIT"))
                .containsExactly("SELECT id FROM people LIMIT 3");
    }

    @Test
    void aLookupJoinAndPartitionsReadAllRows() {
        people.hire(LocalDate.of(2025, 2, 1), ReportRow.of("id", "new"));
        tables.executeSql("CREATE TABLE by_id (PRIMARY KEY (workdayID) NOT ENFORCED) LIKE people");
        tables.executeSql(
                "CREATE TABLE monthly (as_of DATE) WITH ('partition.as_of.prompt' = 'effectiveAsOfDate', 'partition.as_of.values' = '2025-01-31;2025-02-28') LIKE people");

        assertThat(
                        query(
                                "SELECT p.id FROM (SELECT 'Ann' AS name, PROCTIME() AS t) AS probe JOIN by_id FOR SYSTEM_TIME AS OF probe.t AS p ON p.name = probe.name WHERE p.id LIKE 'P1%'"))
                .hasSize(5);
        assertThat(query("SELECT as_of FROM monthly WHERE id = 'P1'")).hasSize(2);
        assertThat(dataRequests()).noneMatch(request -> request.query().contains("WHERE"));
    }

    @Test
    void aColumnIsNotReportedAsAbsentFromTheFewRowsOfAFilter() {
        try (LogCapture log = LogCapture.ofConnector()) {
            assertThat(query("SELECT id FROM people WHERE name IS NULL")).hasSize(5);
            assertThat(log.lines("no row of this update")).isEmpty();
        }
    }

    @Test
    void aClientThatCannotAskForTheTypesStillPlans() {
        tenant.faults().always(Fault.status(503));

        assertThat(tables.explainSql("SELECT id FROM people WHERE name = 'Ann'"))
                .contains("filter=[]");
    }

    private String orEmpty(List<String> values) {
        return random.pick(Stream.concat(values.stream(), Stream.of("")).toList());
    }

    private static String scan(int number, String filter) {
        return "SELECT %d, id FROM people /*+ OPTIONS('prompt.tag' = '%d') */ WHERE %s"
                .formatted(number, number, filter);
    }

    /** A condition among the selected columns is not offered to the source. */
    private List<Set<String>> keptByFlinkAlone(List<String> filters) {
        List<Row> verdicts = query("SELECT " + String.join(", ", filters) + ", id FROM people");
        List<Set<String>> kept = new ArrayList<>();
        for (int i = 0; i < filters.size(); i++) {
            int column = i;
            kept.add(
                    verdicts.stream()
                            .filter(row -> Boolean.TRUE.equals(row.getField(column)))
                            .map(row -> row.<String>getFieldAs("id"))
                            .collect(Collectors.toSet()));
        }
        return kept;
    }

    private void assertBringsUnderEachSwitch(Request sent, Set<String> ids, String filter)
            throws Exception {
        List<List<WqlQuirk>> settings = new ArrayList<>(List.of(List.of(), SWITCHES));
        SWITCHES.forEach(quirk -> settings.add(List.of(quirk)));
        for (List<WqlQuirk> setting : settings) {
            setSwitches(setting);
            try (InputStream answer =
                    URI.create(tenant.baseUrl() + sent.rawPath() + "?" + sent.rawQuery())
                            .toURL()
                            .openStream()) {
                List<String> brought =
                        Pattern.compile("P\\d+")
                                .matcher(new String(answer.readAllBytes(), UTF_8))
                                .results()
                                .map(MatchResult::group)
                                .toList();
                assertThat(ids)
                        .as("%s as %s with %s", filter, sent.query(), setting)
                        .isSubsetOf(brought);
            }
        }
    }

    private void setSwitches(List<WqlQuirk> on) {
        tenant.wql().disable(WqlQuirk.values()).enable(on.toArray(WqlQuirk[]::new));
    }

    private List<Request> dataRequests() {
        return tenant.requests().stream().filter(request -> request.query() != null).toList();
    }

    private List<Row> query(String sql) {
        return Cluster.query(tables, sql);
    }
}
