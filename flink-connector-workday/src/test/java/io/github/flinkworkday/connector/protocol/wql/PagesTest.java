package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Reading;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.WqlQuirk;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

class PagesTest {
    private static final String COLUMNS = Journal.COLUMNS;

    @RegisterExtension
    final Journal journal =
            new Journal().asQuery("SELECT ID, Posted, Amount FROM Journal").asSnapshot();

    @BeforeEach
    void addFivePages() {
        journal.tenant.wql().maxPageRows(5);
        IntStream.range(10, 31)
                .forEach(i -> journal.add("K" + i, "03-%02d".formatted(1 + i % 10), 1));
        journal.set("http.max-concurrent-requests", "1");
    }

    @Test
    void aResultOfOnePageIsOneRequestForTheQueryAsItIs() {
        journal.tenant.wql().maxPageRows(21);
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
        assertThat(journal.tenant.requests())
                .extracting(Request::query)
                .containsExactly("SELECT ID, Posted, Amount FROM Journal");
    }

    @Test
    void pagesOverlapAndShareOneOrderedAndPinnedText() {
        journal.tenant.wql().source("Journal").keepEntryHistory();
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
        assertThat(offsets()).containsExactly("0", "0", "4", "8", "12", "16");
        assertThat(journal.runs().stream().skip(1).map(Request::query).distinct())
                .singleElement()
                .asString()
                .matches(
                        "SELECT ID, Posted, Amount, workdayID FROM Journal \\(entryMoment = '.*Z'\\) ORDER BY workdayID ASC");
    }

    /** Neither the total nor a count of distinct keys shows this. */
    @Test
    void aRowThatShiftsToAnEarlierPageIsNotLost() {
        atOffset("8", () -> journal.report.delete("K10").add(row("K99", "03-01", 1)));
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
    }

    @Test
    void anotherTotalBeginsTheReadAgain() {
        atOffset("16", () -> journal.add("K99", "03-01", 1));
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected()).hasSize(22);
    }

    @Test
    void soDoesAResultThatExpiresWithAnError() {
        journal.tenant.wql().enable(WqlQuirk.EXPIRED_CACHE_FAILS);
        atOffset("8", () -> journal.report.update("K10", "Amount", 2));
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
    }

    @Test
    void rowsThatAreAlikeAllCount() {
        journal.report.enable(Quirk.SHUFFLED_ROWS, Quirk.SHUFFLED_KEYS);
        journal.tenant.wql().enable(WqlQuirk.NO_CACHE);
        journal.set("wql.query", "SELECT Amount FROM Journal");
        assertThat(Reading.of(journal, "Amount INT")).hasSize(21);
    }

    @Test
    void withoutAnIdRowsThatAreAlikeAreReadTwice() {
        journal.report.enable(Quirk.NO_SCHEMA);
        journal.set("wql.query", "SELECT Amount FROM Journal");
        assertThat(Reading.of(journal, "Amount INT")).hasSize(21);
        assertThat(offsets()).filteredOn("16"::equals).hasSize(2);
    }

    @Test
    void pagesThatNeverAgreeStopTheRead() {
        journal.report.enable(Quirk.NO_SCHEMA, Quirk.SHUFFLED_ROWS);
        journal.tenant.wql().enable(WqlQuirk.NO_CACHE);
        assertThat(Cluster.errorOf(() -> Reading.of(journal, COLUMNS)))
                .hasMessageContainingAll("not of one result", "narrow 'wql.query'")
                .hasMessageNotContaining("report name");
    }

    @Test
    void aWindowWhosePagesNeverAgreeIsHalvedUntilItHasOne() {
        journal.report.enable(Quirk.NO_SCHEMA, Quirk.SHUFFLED_ROWS);
        journal.tenant.wql().enable(WqlQuirk.NO_CACHE);
        journal.set("cursor.column", "Posted", "cursor.start", "date('2026-03-01')");
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 500})
    void aResultOverTheCapIsHalved(int status) {
        journal.tenant.wql().maxResultRows(7, status);
        journal.set("cursor.column", "Posted", "cursor.start", "date('2026-03-01')");
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
        assertThat(journal.runs())
                .extracting(Request::query)
                .noneMatch(query -> query.contains("LIMIT"));
    }

    @Test
    void aTotalOfJustAMillionMayHaveBeenCut() {
        journal.tenant
                .faults()
                .always(
                        Fault.status(200)
                                .body("application/json", "{\"total\":1000000,\"data\":[{},{}]}"));
        assertThat(Cluster.errorOf(() -> Reading.of(journal, COLUMNS)))
                .hasMessageContainingAll("a million rows", "'cursor.column'")
                .hasMessageNotContaining("end prompt");
    }

    @Test
    void aLaterPageThatFailsIsAskedForAlone() {
        journal.tenant
                .faults()
                .when(at("4"), 1, Fault.cutMidRow())
                .when(at("12"), 3, Fault.tooManyRequests());
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
        assertThat(offsets())
                .containsExactly("0", "0", "4", "4", "8", "12", "12", "12", "12", "16");
    }

    @Test
    void laterPagesAreAskedForAtOnceWithinTheBudget() throws Exception {
        journal.set("http.max-concurrent-requests", "3");
        journal.tenant
                .faults()
                .when(
                        request -> !request.isSchema() && !at("0").test(request),
                        3,
                        Fault.stallMidBody());
        CompletableFuture<List<String>> rows =
                CompletableFuture.supplyAsync(() -> Reading.of(journal, COLUMNS));
        journal.tenant.faults().awaitStalled(3);
        assertThat(offsets()).containsExactlyInAnyOrder("0", "0", "4", "8", "12");
        journal.tenant.faults().release();
        assertThat(rows.get()).isEqualTo(journal.expected());
    }

    @Test
    void windowsThatAreReadTogetherShareTheBudgetUnlessAGateHoldsIt() {
        journal.set("http.max-concurrent-requests", "4", "cursor.column", "Posted");
        ReportTable table =
                ReportTable.standalone(journal.options, Tables.columns(COLUMNS), List.of());
        Budget.Share equal = new Budget(4, 0, 1, null).join("journal", "");
        Budget.Share wider = new Budget(8, 0, 1, null).join("journal", "");
        assertThat(table.newTraffic().mostAtOnce).isEqualTo(1);
        assertThat(table.through(equal.gate).newTraffic().mostAtOnce).isEqualTo(4);
        assertThat(table.through(wider.gate).newTraffic().mostAtOnce).isEqualTo(1);
        equal.end(null);
        wider.end(null);
    }

    /** A loaded machine can only make this slower. */
    @Test
    void pagesKeepTheTablesPace() {
        journal.set("http.max-concurrent-requests", "4", "http.max-requests-per-minute", "2000");
        long began = System.nanoTime();
        Reading.of(journal, COLUMNS);
        assertThat(Duration.ofNanos(System.nanoTime() - began))
                .isGreaterThanOrEqualTo(Duration.ofMillis(30L * journal.tenant.requests().size()));
    }

    @Test
    void wideRowsComeInSmallerPages() {
        journal.tenant.wql().maxPageRows(Integer.MAX_VALUE);
        journal.tenant.gzip(false);
        journal.tenant
                .faults()
                .when(
                        request -> "10000".equals(request.parameter("limit")),
                        Fault.status(200)
                                .body(
                                        "application/json",
                                        "{\"total\":21,\"data\":[" + " ".repeat(16 << 20)));
        assertThat(Reading.of(journal, COLUMNS)).isEqualTo(journal.expected());
        assertThat(journal.runs())
                .extracting(request -> request.parameter("limit"))
                .containsExactly("10000", "5000");
    }

    @Test
    void aLimitKeepsItsOwnOrderAcrossPages() {
        journal.set("wql.query", "SELECT ID FROM Journal ORDER BY ID DESC LIMIT 7");
        assertThat(Reading.of(journal, "ID STRING"))
                .containsExactly("K24", "K25", "K26", "K27", "K28", "K29", "K30");
    }

    /** Edits the rows and drops the cached result, just before the first request for that page. */
    private void atOffset(String offset, Runnable edit) {
        AtomicBoolean done = new AtomicBoolean();
        journal.tenant.beforeRequest(
                request -> {
                    if (at(offset).test(request) && !done.getAndSet(true)) {
                        edit.run();
                        journal.tenant.wql().expireCache();
                    }
                });
    }

    private static Predicate<Request> at(String offset) {
        return request -> !request.isSchema() && offset.equals(request.parameter("offset"));
    }

    private List<String> offsets() {
        return journal.runs().stream().map(request -> request.parameter("offset")).toList();
    }
}
