package io.github.flinkworkday.cli.demo;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.cli.sql.SqlSession;
import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableResult;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

/** The setting of the stories: a tenant with a payroll journal, a warehouse, and Flink SQL. */
public final class Demo {
    static final int ROWS = 2000;

    private static final ZoneId TENANT_ZONE = ZoneId.of("America/Los_Angeles");
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long PAUSE_MILLIS = 50;

    final Path folder;
    final Tenant tenant;
    final Report journal;
    final SqlSession sql;
    final LocalDate lastDay = LocalDate.now(TENANT_ZONE).minusDays(2);
    private final LocalDate firstDay = lastDay.minusDays(89);
    private final Console console;
    private final Connection warehouse;
    private int steps;

    private Demo(
            Console console, Path folder, Tenant tenant, SqlSession sql, Connection warehouse) {
        this.console = console;
        this.folder = folder;
        this.tenant = tenant;
        this.sql = sql;
        this.warehouse = warehouse;
        this.journal =
                tenant.addReport(
                        SampleReport.payrollJournal()
                                .rows(ROWS)
                                .between(firstDay, lastDay)
                                .editable());
    }

    /**
     * @param commandLine runs a command, and gives its exit status
     */
    public static void run(Console console, Path folder, ToIntFunction<String[]> commandLine)
            throws Exception {
        FlinkTarget flink = FlinkTarget.embedded(Map.of());
        flink.warmUp();
        Address address = new Address("warehouse.duckdb", folder, null, null);
        try (Tenant tenant = Tenant.start();
                Connection warehouse =
                        DriverManager.getConnection(WarehouseAddress.urlOf(address));
                SqlSession sql = new SqlSession(flink, console, OutputFormat.TABLE)) {
            Files.writeString(folder.resolve("password"), tenant.signIn().password());
            sql.use(address);
            Demo demo = new Demo(console, folder, tenant, sql, warehouse);
            demo.say(
                    "A simulated tenant serves %d payroll journal lines, dated %s to %s.",
                    ROWS, demo.firstDay, demo.lastDay);
            new PollingStory(demo).tell();
            new VaultStory(demo).tell();
            new HealingStory(demo, commandLine).tell();
            demo.say(
                    "%nEvery check passed. For a report of your own: flink-workday describe --help");
        }
    }

    /** Runs a bundled script, and leaves it in the folder with its blanks filled in. */
    void runScript(String name) throws IOException {
        try (InputStream template =
                requireNonNull(Demo.class.getResourceAsStream("/demo/" + name))) {
            String script =
                    new String(template.readAllBytes(), UTF_8)
                            .replace("@URL@", journal.url())
                            .replace("@FIRST_DAY@", firstDay.toString())
                            .replace("@FOLDER@", folder.toString().replace("'", "''"));
            Files.writeString(folder.resolve(name), script);
            sql.run(name, script);
        }
    }

    void step(String title) {
        say("%n%d. %s", ++steps, title);
    }

    void say(String format, Object... arguments) {
        console.out().println(String.format(Locale.ROOT, format, arguments));
        console.flush();
    }

    void show(String query) {
        sql.run("The demo", query);
    }

    /** For a procedure, whose result no query can narrow. */
    void showColumns(String call, List<String> columns) {
        TableResult result = sql.tables().executeSql(call);
        List<String> all = result.getResolvedSchema().getColumnNames();
        try (ResultWriter out = OutputFormat.TABLE.open(console, columns)) {
            result.collect()
                    .forEachRemaining(
                            row ->
                                    out.write(
                                            columns.stream()
                                                    .map(
                                                            column ->
                                                                    row.getField(
                                                                            all.indexOf(column)))
                                                    .toList()));
        }
    }

    /** The requests that ran the report, as against those for its XSD. */
    Stream<Request> finishedRuns() {
        return tenant.requests().stream()
                .filter(request -> request.finished() && !request.isSchema());
    }

    /** Lists what was asked since the last call. A polling job repeats its last request. */
    void showRequests() {
        Set<String> lines = new LinkedHashSet<>();
        finishedRuns()
                .filter(request -> request.status() == 200)
                .forEach(
                        request ->
                                lines.add(
                                        String.format(
                                                Locale.ROOT,
                                                "Date_Start=%s Date_End=%s  %4d rows",
                                                request.parameter("Date_Start"),
                                                request.parameter("Date_End"),
                                                request.rows())));
        lines.forEach(line -> say("   asked %s", line));
        tenant.clearRequests();
    }

    /** The first journal line of a day. */
    String lineOn(LocalDate day) {
        return journal.rows().stream()
                .filter(row -> day.equals(row.get("Journal_Date")))
                .findFirst()
                .orElseThrow()
                .get("Journal_ID", String.class);
    }

    int change(String statement) throws SQLException {
        try (Statement change = warehouse.createStatement()) {
            return change.executeUpdate(statement);
        }
    }

    /** Whether the table has exactly the report's keys, dates and amounts. */
    boolean equalsReport(String table) throws SQLException {
        List<String> stored = new ArrayList<>();
        try (Statement query = warehouse.createStatement();
                ResultSet rows =
                        query.executeQuery(
                                "SELECT Journal_ID, Journal_Date, Amount FROM " + table)) {
            while (rows.next()) {
                stored.add(line(rows.getString(1), rows.getString(2), rows.getBigDecimal(3)));
            }
        }
        Collections.sort(stored);
        return stored.equals(
                journal.table("Journal_ID", "Journal_Date", "Amount").stream()
                        .map(row -> line(row.get(0), row.get(1), (BigDecimal) row.get(2)))
                        .sorted()
                        .toList());
    }

    void check(String table) throws SQLException {
        if (!equalsReport(table)) {
            throw ExplainedException.needsAPerson(
                    "The table "
                            + table
                            + " differs from the report. Run the demo again with --keep FOLDER --verbose to look into it.");
        }
        say("   OK: %s equals the report (%d rows).", table, journal.rowCount());
    }

    /** Checks an aggregate against the warehouse's own sums. */
    void checkSame(String table, String stored, String expected) throws SQLException {
        if (!rows("((%1$s) EXCEPT ALL (%2$s)) UNION ALL ((%2$s) EXCEPT ALL (%1$s))"
                        .formatted(stored, expected))
                .isEmpty()) {
            throw ExplainedException.needsAPerson(
                    "The table "
                            + table
                            + " differs from the sums of its lines. Run the demo again with --keep FOLDER --verbose to look into it.");
        }
        say("   OK: %s equals the sums of those rows.", table);
    }

    /** The first column of a query in DuckDB's own SQL. */
    List<String> rows(String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = warehouse.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }

    /** Gives a running job time to bring a condition about. The caller checks that it did. */
    void await(JobClient job, Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        CompletableFuture<?> end = job.getJobExecutionResult();
        while (!condition.call() && Instant.now().isBefore(deadline)) {
            if (end.isDone()) {
                end.get();
            }
            Thread.sleep(PAUSE_MILLIS);
        }
    }

    private static String line(Object id, Object date, BigDecimal amount) {
        return id + " " + date + " " + amount.stripTrailingZeros().toPlainString();
    }
}
