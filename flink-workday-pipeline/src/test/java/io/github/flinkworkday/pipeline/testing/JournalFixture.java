package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.SettableClock;
import io.github.flinkworkday.simulator.Tenant;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/**
 * A journal on a simulated tenant, the pipeline file p.yml for it, and a destination. Today is
 * 2026-03-10.
 */
public abstract class JournalFixture {

    protected static final String FROM_MARCH =
            "From: '{ coalesce(current_offset(), date(\"2026-03-01\")) }'";
    protected static final String UP_TO_TODAY = "To: '{ current_date() }'";

    protected final SettableClock clock = SettableClock.at(day("03-10"));
    @TempDir protected Path folder;
    protected Tenant tenant;
    protected Report journal;

    /** The variables that commands see. The connector takes a secret from the real ones. */
    protected final Map<String, String> environment = new HashMap<>();

    /** Set by {@link OnEachDestination} and its like. */
    @Parameter(0)
    protected DestinationKind destination = DestinationKind.DUCKDB;

    private TestPostgres postgres;

    @BeforeEach
    void start() throws SQLException {
        tenant = Tenant.builder().clock(clock).start();
        journal = tenant.addReport(journalNamed("Journal"));
        environment.put("WORKDAY_USERNAME", "isu");
        environment.put("WORKDAY_PASSWORD", "set by Surefire");
        if (destination == DestinationKind.POSTGRES) {
            postgres = TestPostgres.createDatabase();
        }
    }

    /** The destination, as {@code --warehouse} takes it. */
    protected String location() {
        return switch (destination) {
            case DUCKDB -> "warehouse.duckdb";
            case POSTGRES -> postgres.url();
            case ICEBERG -> "iceberg:lake";
            case DELTA -> "delta:lake";
        };
    }

    protected void write(String name, String text) {
        try {
            Files.writeString(folder.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    protected void editFile(String old, String replacement) {
        try {
            write("p.yml", Files.readString(folder.resolve("p.yml")).replace(old, replacement));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes a file of so many snapshots, of the reports R0, R1 and so on, each with one row. */
    protected void manyReports(int count, String connectionOptions) {
        pipeline(
                IntStream.range(0, count)
                        .mapToObj(
                                i ->
                                        report(
                                                tenant.addReport(journalNamed("R" + i))
                                                        .put(ReportRow.of("Line_ID", "row of " + i))
                                                        .url(),
                                                "r" + i,
                                                "primary_keys: Line_ID"))
                        .toArray(String[]::new));
        editFile("http.retry-backoff: 1 ms", connectionOptions + ", http.retry-backoff: 1 ms");
    }

    @AfterEach
    void stop() throws SQLException {
        tenant.close();
        if (postgres != null) {
            postgres.close();
        }
    }

    protected static Report journalNamed(String name) {
        return Report.named(name)
                .columns(
                        Column.text("Line_ID"),
                        Column.date("Posted"),
                        Column.decimal("Amount"),
                        Column.text("Memo"))
                .key("Line_ID")
                .prompts(Prompt.dateFrom("From", "Posted"), Prompt.dateTo("To", "Posted"))
                .build();
    }

    /** A date, in 2026 unless it has a year. */
    protected static LocalDate day(String text) {
        return LocalDate.parse(text.length() == 5 ? "2026-" + text : text);
    }

    /** Adds or replaces rows, each written as id, date and amount. */
    protected void put(String... rows) {
        for (String row : rows) {
            String[] fields = row.split(" ");
            journal.put(
                    ReportRow.of(
                            "Line_ID",
                            fields[0],
                            "Posted",
                            fields[1].equals("null") ? null : day(fields[1]),
                            "Amount",
                            new BigDecimal(fields[2])));
        }
    }

    /**
     * Writes the file of an incremental report. A line with a dot or a dash in its key is an
     * option.
     */
    protected void incremental(String... lines) {
        incrementalWith(List.of(FROM_MARCH, UP_TO_TODAY), lines);
    }

    protected void incrementalWith(List<String> parameters, String... lines) {
        List<String> all = new ArrayList<>(List.of(lines));
        Stream.of("primary_keys: [Line_ID]", "sequence_by: [Posted]")
                .filter(
                        line ->
                                all.stream()
                                        .noneMatch(given -> given.startsWith(line.split(":")[0])))
                .forEach(all::add);
        all.add(
                "workday_report_parameters:\n  parameters:\n"
                        + String.join("\n", parameters).indent(4));
        snapshot(all.toArray(String[]::new));
    }

    protected void snapshot(String... lines) {
        pipeline(report(journal.url(), "journal", lines));
    }

    protected static String report(String url, String table, String... lines) {
        Map<Boolean, String> parts =
                Stream.of(lines)
                        .collect(
                                Collectors.partitioningBy(
                                        line -> line.matches("(?s)\\w+[.-].*"), joining("\n")));
        return "- report:\n    source_url: '%s'\n    destination_table: %s\n    table_configuration:\n%s    options:\n%s"
                .formatted(url, table, parts.get(false).indent(6), parts.get(true).indent(6));
    }

    protected void pipeline(String... reports) {
        write(
                "p.yml",
                """
                connections:
                  wd: {http.retry-backoff: 1 ms, http.max-retry-backoff: 2 ms}
                resources:
                  pipelines:
                    finance:
                      schema: fin
                      ingestion_definition:
                        connection_name: wd
                        objects:
                """
                        + String.join("", reports).indent(10));
    }

    protected List<Request> reportRequests() {
        return tenant.requests().stream().filter(request -> !request.isSchema()).toList();
    }

    /** The ranges that the last command asked for. */
    protected List<String> asked() {
        return reportRequests().stream()
                .map(
                        request ->
                                (request.parameter("From") + ".." + request.parameter("To"))
                                        .replace("2026-", ""))
                .toList();
    }

    /** The table's rows, as {@link #put} takes them. */
    protected List<String> rows() {
        return rowsWhere("TRUE");
    }

    protected List<String> rowsWhere(String condition) {
        return query(
                "SELECT \"Line_ID\", \"Posted\", CAST(\"Amount\" AS int) FROM fin.journal WHERE "
                        + condition
                        + " ORDER BY 1, _loaded_at, 3");
    }

    /** The mark in the log of a warehouse. */
    protected String mark() {
        return query("SELECT increment_value FROM fin.journal_inc ORDER BY id DESC LIMIT 1").get(0);
    }

    protected List<String> query(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            List<String> rows = new ArrayList<>();
            if (statement.execute(sql)) {
                for (ResultSet result = statement.getResultSet(); result.next(); ) {
                    StringJoiner row = new StringJoiner(" ");
                    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                        row.add(String.valueOf(result.getString(i)).replaceFirst("^2026-", ""));
                    }
                    rows.add(row.toString());
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    protected List<String> columns() {
        return query(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = 'fin' AND table_name = 'journal' ORDER BY ordinal_position");
    }

    protected List<String> scratchTables() {
        return query(
                "SELECT table_name FROM information_schema.tables WHERE table_name LIKE '%scratch%'");
    }

    /** Of a lake it gives a copy, which takes no changes back. */
    protected Connection connect() throws SQLException {
        if (destination.isLake()) {
            return LakeCopy.of(folder.resolve("lake"));
        }
        return postgres != null
                ? postgres.connect()
                : DriverManager.getConnection("jdbc:duckdb:" + folder.resolve("warehouse.duckdb"));
    }
}
