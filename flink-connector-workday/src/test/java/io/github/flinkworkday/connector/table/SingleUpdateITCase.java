package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.LogCapture;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.day;
import static io.github.flinkworkday.connector.testing.Journal.row;
import static org.assertj.core.api.Assertions.assertThat;

class SingleUpdateITCase {
    private static final String ALL = "SELECT * FROM journal";

    @RegisterExtension final Journal journal = new Journal();

    @Test
    void readsTheRangeAndProvesThePromptsWithOneMoreRequest() {
        journal.add("old", "02-28", 1)
                .add("A", "03-02", 10)
                .add("B", "03-05", 20)
                .add("C", "03-09", 30);

        assertThat(journal.selectAll()).containsExactly("A 03-02 10", "B 03-05 20", "C 03-09 30");
        assertThat(journal.windows())
                .containsExactlyInAnyOrder("03-01..03-07", "03-05..03-05", "03-08..03-10");
    }

    @Test
    void rowsOnBothBoundsAreProofEnough() {
        journal.add("A", "03-01", 10).add("B", "03-07", 20);

        assertThat(journal.selectAll()).hasSize(2);
        assertThat(journal.windows()).containsExactly("03-01..03-07", "03-08..03-10");
    }

    @Test
    void asksNothingWhenTheStartIsAfterTheEnd() {
        journal.add("A", "03-02", 10).set("cursor.end", "date('2026-02-01')");

        assertThat(journal.selectAll()).isEmpty();
        assertThat(journal.windows()).isEmpty();
    }

    @Test
    void aSnapshotIsOneRequestAndNeedsNoKey() {
        journal.asSnapshot().add("A", "01-02", 10).add("A", "01-02", 10).add("B", null, 20);

        assertThat(journal.select(Journal.COLUMNS, ALL))
                .containsExactly("A 01-02 10", "A 01-02 10", "B null 20");
        assertThat(journal.select(Journal.COLUMNS, "SELECT COUNT(*) FROM journal"))
                .containsExactly("3");
        assertThat(journal.windows()).containsExactly("null..null", "null..null");
    }

    @Test
    void withoutAnEndPromptAnUpdateIsOneRequestThatKeepsFutureRows() {
        journal.add("A", "03-01", 10).add("B", "11-30", 20).set("cursor.end-prompt", null);

        assertThat(journal.selectAll()).containsExactly("A 03-01 10", "B 11-30 20");
        assertThat(journal.windows()).containsExactly("03-01..null");
        assertThat(
                        journal.select(
                                Journal.KEYED,
                                "SELECT ID FROM journal WHERE Posted > DATE '2026-06-01'"))
                .containsExactly("B");
        assertThat(journal.set("cursor.end", "current_date()").selectAll())
                .containsExactly("A 03-01 10");
    }

    @ParameterizedTest
    @ValueSource(strings = {Journal.COLUMNS, Journal.KEYED})
    void aRowWithoutACursorValueIsLoadedOnce(String columns) {
        journal.add("A", "03-08", 1).add("B", null, 2).add("C", "03-09", 3);

        assertThat(journal.select(columns, ALL))
                .containsExactly("A 03-08 1", "B null 2", "C 03-09 3");
    }

    @Test
    void withoutAKeyAMissingCursorFieldCannotPassForRepeatedRows() {
        journal.add("A", "03-02", 1).add("B", "03-09", 2).report.hideColumn("Posted");

        assertThat(errorOf(() -> journal.select(Journal.COLUMNS, ALL)))
                .hasMessageContaining("different rows without a value for Posted");
    }

    @Test
    void aHungRequestThatCannotBeHalvedIsMadeAgain() {
        journal.asSnapshot().add("A", "03-01", 1).set("http.request-timeout", "2 s");
        journal.tenant.faults().next(Fault.stallBeforeHeaders());

        assertThat(journal.selectAll()).isEqualTo(journal.expected());
    }

    @Test
    void stopsWhenThePromptsAreIgnored() {
        journal.add("A", "01-02", 1)
                .add("B", "03-09", 2)
                .set("cursor.initial-offset", "2026-03-09", "cursor.start-prompt", "Form")
                .report
                .enable(Quirk.SCHEMA_WITHOUT_PROMPTS);

        assertThat(errorOf(journal::selectAll))
                .hasMessageContainingAll(
                        "2026-03-09 to 2026-03-10",
                        "ID='A'",
                        "2026-01-02",
                        "the prompts Form and To");
    }

    @ParameterizedTest
    @CsvSource({"true,false", "false,true", "true,true"})
    void exclusivePromptsStopTheRunUntilTheyAreDeclared(boolean start, boolean end) {
        IntStream.rangeClosed(1, 10)
                .forEach(day -> journal.add("R" + day, "03-%02d".formatted(day), day));
        journal.report
                .changePrompt("From", prompt -> start ? prompt.exclusive() : prompt)
                .changePrompt("To", prompt -> end ? prompt.exclusive() : prompt);

        assertThat(errorOf(journal::selectAll))
                .hasMessageContaining("Set 'cursor.prompts' to 'exclusive'");
        assertThat(
                        journal.set("cursor.prompts", "exclusive", "scan.window-size", "1 d")
                                .select(Journal.COLUMNS, ALL))
                .isEqualTo(journal.expected());
    }

    @Test
    void aRowThatMovesAwayFromTheDayOfTheProofIsNoSignOfExclusivePrompts() {
        journal.add("A", "03-03", 1)
                .tenant
                .afterRequest(
                        request -> {
                            if (!request.isSchema()) {
                                journal.report.update("A", "Posted", day("03-09"));
                            }
                        });
        journal.set("http.max-concurrent-requests", "1");

        assertThat(journal.selectAll()).containsExactly("A 03-09 1");
        assertThat(journal.windows())
                .containsExactly(
                        "03-01..03-07",
                        "03-03..03-03",
                        "03-02..03-04",
                        "02-28..03-08",
                        "03-08..03-10",
                        "03-09..03-09");
    }

    @Test
    void exclusivePromptsCannotHideInARangeOfOneDay() {
        journal.add("A", "03-10", 1).set("cursor.initial-offset", "2026-03-10");
        journal.report.changePrompt("From", Prompt::exclusive);

        assertThat(errorOf(journal::selectAll)).hasMessageContaining("must leave out a bound");
    }

    @ParameterizedTest
    @ValueSource(ints = {406, 500, 503})
    void halvesWindowsUntilTheyFit(int status) {
        IntStream.range(0, 40)
                .forEach(i -> journal.add("R" + i, "03-%02d".formatted(1 + i % 10), i));
        journal.tenant.limits().maxRows(5, status);

        assertThat(journal.select(Journal.COLUMNS, ALL)).isEqualTo(journal.expected());
    }

    @Test
    void halvesAWindowThatTakesTooLong() {
        journal.add("A", "03-01", 1).add("B", "03-07", 2).set("http.request-timeout", "1 s");
        journal.tenant.faults().next(Fault.stallBeforeHeaders());

        assertThat(journal.selectAll()).isEqualTo(journal.expected());
        assertThat(journal.windows()).startsWith("03-01..03-07", "03-01..03-03");
    }

    @Test
    void aDayThatIsTooLargeIsNamedAndCanBeCutByAnotherPrompt() {
        IntStream.range(0, 9)
                .forEach(
                        i ->
                                journal.report.add(
                                        row("R" + i, "03-04", i).with("Company", "Co, " + i % 3)));
        journal.tenant.limits().maxRows(3, 406);

        assertThat(errorOf(journal::selectAll))
                .hasMessageContainingAll("Cannot read 2026-03-04 of", "split.prompt");
        journal.set("split.prompt", "Company", "split.values", "Co, 0; Co, 1; Co, 2");
        assertThat(journal.selectAll()).isEqualTo(journal.expected());
        assertThat(journal.asSnapshot().select(Journal.COLUMNS, ALL)).isEqualTo(journal.expected());
    }

    @Test
    void anIgnoredSplitPromptCannotMultiplyRowsWithoutAKey() {
        journal.asSnapshot()
                .add("A", "03-04", 1)
                .set("split.prompt", "Firm", "split.values", "X;Y")
                .report
                .enable(Quirk.SCHEMA_WITHOUT_PROMPTS);

        assertThat(errorOf(() -> journal.select(Journal.COLUMNS, ALL)))
                .hasMessageContaining("seems to ignore that prompt");
    }

    @Test
    void theColumnsOwnTypeOrdersTheVersionsOfAKey() {
        journal.report.add(
                row("A", "03-02", 1).with("Version", 10),
                row("A", "03-09", 2).with("Version", 9),
                row("B", "03-02", 3).with("Version", 9),
                row("B", "03-02", 4).with("Version", 10));
        journal.set("sequence-by", "Version");

        assertThat(
                        journal.select(
                                "Version INT, " + Journal.KEYED, "SELECT ID, Amount FROM journal"))
                .containsExactly("A 1", "B 4");
    }

    @Test
    void differentRowsWithOneKeyAndSequenceMeanThatTheKeyIsWrong() {
        journal.add("A", "03-02", 1).add("B", "03-02", 5).add("B", "03-02", 5).add("A", "03-02", 2);

        assertThat(errorOf(journal::selectAll))
                .hasMessageContainingAll("ID='A'", "the same Posted", "on-duplicate-key");
        assertThat(journal.set("on-duplicate-key", "last").selectAll())
                .containsExactly("A 03-02 2", "B 03-02 5");
    }

    @Test
    void aFilterOnTheCursorNarrowsTheWindowsOfEachScan() {
        IntStream.rangeClosed(1, 10)
                .forEach(day -> journal.add("R" + day, "03-%02d".formatted(day), day));

        assertThat(
                        journal.select(
                                Journal.COLUMNS,
                                """
                SELECT ID FROM journal WHERE Posted > DATE '2026-03-08' OR Posted IS NULL
                UNION ALL SELECT ID FROM journal WHERE Posted BETWEEN DATE '2026-02-01' AND DATE '2026-03-02' AND Amount > 1
                UNION ALL SELECT ID FROM journal WHERE DATE '2026-03-05' = Posted"""))
                .containsExactly("R10", "R2", "R5", "R9");
        assertThat(journal.windows())
                .containsExactlyInAnyOrder("03-09..03-10", "03-01..03-02", "03-05..03-05");
    }

    @Test
    void aFilterBeyondTheRangeStillFindsRowsWithoutACursorValue() {
        journal.add("dated", "03-10", 1).add("undated", null, 2);

        assertThat(
                        journal.select(
                                Journal.KEYED,
                                "SELECT ID FROM journal WHERE Posted IS NULL OR Posted > DATE '2026-06-01'"))
                .containsExactly("undated");
    }

    @Test
    void scanParallelismDoesNotReachWhatFollowsTheTable() {
        TableEnvironment tables = Cluster.batch(3);
        tables.executeSql(journal.set("scan.parallelism", "1").ddl(Journal.KEYED));

        assertThat(
                        tables.explainSql(
                                "SELECT UPPER(ID) FROM journal", ExplainDetail.JSON_EXECUTION_PLAN))
                .containsPattern(
                        "(?s)one row per key.*\"parallelism\" : 1.*Calc.*\"parallelism\" : 3");
    }

    @Test
    void scanParallelismShufflesNoUpsertsByAnotherColumnThanTheKey() {
        journal.add("A", "03-02", 1).set("scan.parallelism", "2");
        TableEnvironment tables = Cluster.streaming(3);
        tables.executeSql(
                journal.ddl("Amount INT, Posted DATE, ID STRING PRIMARY KEY NOT ENFORCED"));

        assertThat(Cluster.query(tables, "SELECT ID FROM journal"))
                .extracting(row -> row.getField(0))
                .containsExactly("A");
    }

    @Test
    void aFilterOnATimestampCursorNarrowsWhateverTheSessionsZone() {
        journal.report
                .putPrompt(Prompt.momentFrom("From", "Changed"))
                .putPrompt(Prompt.momentTo("To", "Changed"));
        journal.report.add(
                ReportRow.of("ID", "A", "Changed", "2026-03-05T00:59:59Z"),
                ReportRow.of("ID", "B", "Changed", "2026-03-05T01:00:00.500Z"));
        TableEnvironment tables = Cluster.batch(1);
        tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
        tables.executeSql(
                journal.set("cursor.column", "Changed").ddl("ID STRING, Changed TIMESTAMP_LTZ(3)"));

        assertThat(
                        Cluster.query(
                                tables,
                                "SELECT ID FROM journal WHERE Changed > CAST(TIMESTAMP '2026-03-05 10:00:00' AS TIMESTAMP_LTZ(3))"))
                .containsExactly(Row.of("B"));
        assertThat(journal.windows().get(0)).startsWith("03-04T16:59:59-08:00..");
    }

    @Test
    void aProjectionSkipsDecoding() {
        journal.report.add(row("A", "03-02", 1).with("Amount", Raw.text("n/a")));

        assertThat(journal.select(Journal.KEYED, "SELECT ID FROM journal")).containsExactly("A");
        assertThat(errorOf(journal::selectAll))
                .hasMessageContainingAll("ID='A'", "Amount", "DECIMAL(18, 2)", "'n/a'");
    }

    @Test
    void metadataTellsTheWindowTheTimeAndTheRawRow() {
        journal.report.add(row("A", "03-02", 1).with("Memo", "x\"y"));
        String columns =
                "window_end DATE METADATA, fetched_at TIMESTAMP_LTZ(3) METADATA, `raw` STRING METADATA, opened DATE METADATA FROM 'window_start', "
                        + Journal.KEYED;

        assertThat(
                        journal.select(
                                columns,
                                "SELECT opened, ID, window_end, fetched_at > CURRENT_TIMESTAMP - INTERVAL '1' HOUR, `raw` FROM journal"))
                .containsExactly(
                        "03-01 A 03-07 true {\"Amount\":\"1\",\"ID\":\"A\",\"Memo\":\"x\\\"y\",\"Posted\":\"03-02\"}");
    }

    @Test
    void awkwardNamesKeepTheirCase() {
        Report report =
                journal.tenant.addReport(
                        Report.named("Awkward")
                                .columns(
                                        Column.text("costCenter"),
                                        Column.date("Date"),
                                        Column.text("Order"),
                                        Column.text("Cost-Type"))
                                .key("costCenter")
                                .prompts(
                                        Prompt.dateFrom("From", "Date"),
                                        Prompt.dateTo("To", "Date"))
                                .row("c1", day("03-02"), "o", "t")
                                .build());
        journal.set("url", report.url(), "cursor.column", "Date");

        assertThat(
                        journal.select(
                                "costCenter STRING PRIMARY KEY NOT ENFORCED, `Date` DATE, `Order` STRING, `Cost-Type` STRING",
                                ALL))
                .containsExactly("c1 03-02 o t");
    }

    @Test
    void warnsOfAListedColumnThatNoRowHas() {
        journal.report.add(row("A", "03-02", 1).with("Memo", "x"));

        try (LogCapture log = LogCapture.ofConnector()) {
            assertThat(journal.select("ID STRING, Posted DATE, Company STRING", ALL))
                    .containsExactly("A 03-02 null");
            assertThat(log.lines("no row of this update"))
                    .singleElement()
                    .asString()
                    .contains("Company");
            assertThat(log.lines("update 1 (increment)"))
                    .singleElement()
                    .asString()
                    .contains(
                            "2026-03-01 to 2026-03-10",
                            "1 rows",
                            "3 requests",
                            "Mark none -> 2026-03-02");
        }
    }

    @Test
    void aStreamingTableWithAKeyEmitsUpsertsAndEndsWithoutCheckpoints() {
        journal.add("A", "03-02", 1).add("A", "03-09", 2).add("B", "03-03", 3);
        TableEnvironment tables = Cluster.streaming(3);
        tables.executeSql(journal.ddl(Journal.KEYED));

        List<Row> totals = Cluster.query(tables, "SELECT SUM(Amount) FROM journal");

        assertThat(Journal.text(totals.get(totals.size() - 1))).isEqualTo("5");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void theLimitOnRequestsHoldsWhateverTheParallelism(int parallelism) {
        journal.add("A", "03-01", 1)
                .add("B", "03-03", 1)
                .set(
                        "scan.window-size",
                        "1 d",
                        "http.max-concurrent-requests",
                        "3",
                        "scan.parallelism",
                        "" + parallelism);
        journal.tenant
                .faults()
                .when(
                        request -> !day("03-01").equals(request.date("From")),
                        3,
                        Fault.stallBeforeHeaders());
        CompletableFuture<List<String>> rows = CompletableFuture.supplyAsync(journal::selectAll);

        journal.tenant.faults().awaitStalled(3).release();

        assertThat(rows.join()).hasSize(2);
        assertThat(journal.tenant.peakConcurrency()).isEqualTo(3);
    }

    @Test
    void aWrongPasswordIsSentOnceEvenWithRestarts() {
        TableEnvironment tables =
                Cluster.streaming(
                        4,
                        "restart-strategy.type",
                        "fixed-delay",
                        "restart-strategy.fixed-delay.attempts",
                        "5",
                        "restart-strategy.fixed-delay.delay",
                        "1 ms");
        tables.executeSql(
                journal.set("password", "wrong", "cursor.start", "2020-01-01").ddl(Journal.KEYED));

        assertThat(errorOf(() -> Cluster.query(tables, ALL)).getKind())
                .isEqualTo(WorkdayException.Kind.SIGN_IN);
        assertThat(journal.tenant.signIn().failedSignIns()).isEqualTo(1);
    }

    @Test
    void anInitialOffsetPullsARollingStartBackAndTheLookbackApplies() {
        journal.add("A", "01-30", 1)
                .add("B", "02-03", 2)
                .add("C", "03-09", 3)
                .set("cursor.start", "date_sub(current_date(), 5)");
        String hinted =
                "SELECT ID FROM journal /*+ OPTIONS('cursor.initial-offset' = '2026-02-01') */";

        assertThat(journal.select(Journal.KEYED, hinted + " WHERE Posted > DATE '2026-02-01'"))
                .containsExactly("B", "C");
        assertThat(journal.windows().get(0)).startsWith("02-02..");

        journal.set("cursor.lookback", "3 d").tenant.clearRequests();
        assertThat(journal.select(Journal.KEYED, hinted)).containsExactly("A", "B", "C");
        assertThat(journal.windows().get(0)).startsWith("01-29..");
    }
}
