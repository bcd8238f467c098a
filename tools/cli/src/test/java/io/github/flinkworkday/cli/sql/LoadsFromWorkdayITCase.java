package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Tenant;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Loads in Flink SQL over a Workday table, whose two libraries meet only here. Dates count back
 * from today.
 */
@Tag("thorough")
class LoadsFromWorkdayITCase {
    private final LocalDate today = LocalDate.now(ZoneOffset.UTC);
    @TempDir Path folder;
    private Tenant tenant;
    private Report journal;
    private Cli cli;

    @BeforeEach
    void start() {
        tenant = Tenant.start();
        journal =
                tenant.addReport(
                        Report.named("Journal")
                                .columns(
                                        Column.text("Line_ID"),
                                        Column.date("Posted"),
                                        Column.text("Memo"))
                                .key("Line_ID")
                                .prompts(
                                        Prompt.dateFrom("From", "Posted"),
                                        Prompt.dateTo("To", "Posted"))
                                .build());
        cli = new Cli(folder);
    }

    @AfterEach
    void stop() {
        tenant.close();
    }

    private void put(String id, int daysAgo) {
        journal.put(ReportRow.of("Line_ID", id, "Posted", today.minusDays(daysAgo)));
    }

    private Cli.Result sql(String statements) {
        tenant.clearRequests();
        return cli.ok(
                "sql",
                "--format",
                "csv",
                "-e",
                "CREATE CATALOG dw WITH ('type' = 'incremental', 'url' = 'jdbc:duckdb:%s'); USE CATALOG dw;%n%s"
                        .formatted(folder.resolve("dw.duckdb"), statements));
    }

    private String source(String options) {
        return
"""
CREATE TABLE journal (Line_ID STRING PRIMARY KEY NOT ENFORCED, Posted DATE, Memo STRING, fetched_at TIMESTAMP_LTZ(3) METADATA VIRTUAL)
WITH ('connector' = 'workday', 'url' = '%s', 'username' = '%s', 'password' = '${file:%s}', 'time-zone' = 'UTC',
  'cursor.column' = 'Posted', 'cursor.start-prompt' = 'From', 'cursor.end-prompt' = 'To', %s);
"""
                .formatted(
                        journal.url(),
                        tenant.signIn().username(),
                        cli.write("password", tenant.signIn().password()),
                        options);
    }

    private String markAt(int daysAgo) {
        return "INSERT INTO t_inc (increment_value) VALUES (DATE '"
                + today.minusDays(daysAgo)
                + "');\n";
    }

    private LocalDate firstDayAsked() {
        return tenant.requests().stream()
                .filter(request -> !request.isSchema())
                .map(request -> LocalDate.parse(request.parameter("From")))
                .min(Comparator.naturalOrder())
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"stage | journal | Line_ID | Posted", "fact | renamed | id | booked"})
    void aRollingStartIsPulledBackToTheLoadsMark(
            String kind, String from, String key, String cursor) {
        put("before", 60);
        put("missed", 40);
        put("recent", 5);

        Cli.Result result =
                sql(
                        source("'cursor.start' = 'date_sub(current_date(), 20)'")
                                +
"""
CREATE VIEW inner_view AS SELECT Posted AS booked, Line_ID AS id FROM journal WHERE fetched_at IS NOT NULL;
CREATE VIEW renamed AS SELECT * FROM inner_view WHERE booked >= DATE '2020-01-01';
CREATE TABLE t (%s STRING PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = '%s', 'load.from' = '%s', 'load.cursor' = '%s', 'load.protect' = 'true');
                                """
                                        .formatted(key, kind, from, cursor)
                                + markAt(55)
                                + "CALL sys.run_load('t'); SELECT "
                                + key
                                + " FROM t");

        assertThat(firstDayAsked()).isEqualTo(today.minusDays(55));
        assertThat(result.lines()).contains("missed", "recent").doesNotContain("before");
        assertThat(result.err()).doesNotContain("Warning");
    }

    @Test
    void theOtherSideOfAJoinIsStillReadFromItsOwnStart() {
        journal.put(
                ReportRow.of(
                        "Line_ID", "correction", "Posted", today.minusDays(2), "Memo", "original"));
        put("original", 25);

        Cli.Result result =
                sql(
                        source(
                                        "'cursor.start' = 'coalesce(current_offset(), date_sub(current_date(), 30))'")
                                +
"""
CREATE VIEW joined AS SELECT c.Line_ID AS id, c.Posted, o.Line_ID AS corrects FROM journal c LEFT JOIN journal o ON c.Memo = o.Line_ID;
CREATE TABLE t (id STRING PRIMARY KEY NOT ENFORCED, corrects STRING) WITH ('load.kind' = 'stage', 'load.from' = 'joined', 'load.cursor' = 'Posted');
"""
                                + markAt(5)
                                + "CALL sys.run_load('t'); SELECT id, corrects FROM t");

        assertThat(result.lines()).endsWith("id,corrects", "correction,original");
    }

    @Test
    void aStageTakesItsSourcesLookback() {
        put("late", 20);
        Cli.Result result =
                sql(
                        source(
                                        "'cursor.start' = 'coalesce(current_offset(), date_sub(current_date(), 90))', 'cursor.lookback' = '30 d'")
                                + "CREATE TABLE t (Line_ID STRING PRIMARY KEY NOT ENFORCED) WITH ('load.kind' = 'stage', 'load.from' = 'journal', 'load.cursor' = 'Posted');\n"
                                + markAt(5)
                                + "CALL sys.run_load('t'); SELECT Line_ID FROM t");

        assertThat(firstDayAsked()).isEqualTo(today.minusDays(35));
        assertThat(result.lines()).endsWith("late");
        assertThat(result.err()).doesNotContain("Warning");
    }
}
