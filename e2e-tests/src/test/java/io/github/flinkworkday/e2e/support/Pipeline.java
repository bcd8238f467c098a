package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.testing.TestPostgres;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A pipeline file for the journal, its warehouse, and the unpacked command line that runs it. The
 * table is {@code fin.journal}.
 */
public final class Pipeline implements AutoCloseable {
    public final Path folder = Build.newFolder("pipeline");
    public final Path file = folder.resolve("pipeline.yml");
    public final Path temporary = Files.createDirectory(folder.resolve("tmp"));
    public final Warehouse warehouse;

    /** All that the command line is told. */
    public final Map<String, String> environment = new TreeMap<>();

    /** The connector's options. */
    public final Map<String, String> connection = new TreeMap<>();

    /** More entries under {@code objects}. */
    public String furtherReports = "";

    /** The file's section {@code warehouses}, if it has one. */
    public String warehouseEntry = "";

    private final Payroll payroll;
    private final List<Child> started = new ArrayList<>();
    private String url;

    public Pipeline(Payroll payroll, Warehouse.Kind kind) throws IOException, SQLException {
        this.payroll = payroll;
        this.warehouse = new Warehouse(kind, folder);
        this.url = payroll.report.url();
        connection.put("username", payroll.tenant.signIn().username());
        connection.put("password", "${env:WORKDAY_PASSWORD}");
        connection.put("http.retry-backoff", "10 ms");
        environment.put("PATH", "/usr/bin:/bin");
        environment.put("HOME", folder.toString());
        environment.put("TMPDIR", temporary.toString());
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        // These runs are short, and share their cores with other tests.
        environment.put(
                "FLINK_WORKDAY_JAVA_OPTS",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC " + String.join(" ", Child.NO_VERIFIER));
        environment.put("FLINK_WORKDAY_WAREHOUSE", warehouse.location);
        environment.put("WORKDAY_PASSWORD", payroll.tenant.signIn().password());
        if (kind == Warehouse.Kind.POSTGRESQL) {
            environment.put("WAREHOUSE_USERNAME", TestPostgres.USERNAME);
            environment.put("WAREHOUSE_PASSWORD", TestPostgres.PASSWORD);
        }
    }

    public void readFrom(String reportUrl) {
        url = reportUrl;
    }

    /** Starts a command that takes the pipeline file. */
    public Child start(String command, String... arguments) throws IOException {
        return startUnder(List.of(), command, arguments);
    }

    /** The same, through a program that takes a command line as its last arguments. */
    public Child startUnder(List<String> wrapper, String command, String... arguments)
            throws IOException {
        Files.writeString(file, text() + furtherReports.indent(10) + warehouseEntry);
        return launch(
                wrapper,
                Stream.concat(Stream.of(command, file.toString()), Stream.of(arguments)).toList());
    }

    /** Starts the command line with just these arguments. */
    public Child launch(String... arguments) throws IOException {
        return launch(List.of(), List.of(arguments));
    }

    public void runAndCompare(String... arguments) throws IOException, SQLException {
        start("run", arguments).awaitSuccess();
        Rows.assertEqual(rows(), payroll.expected(Payroll.COLUMNS));
    }

    /** Empty while there is no table. */
    public List<String> rows() throws SQLException {
        return warehouse.tables("fin").contains("journal")
                ? warehouse.query("SELECT id, posted, amount FROM fin.journal")
                : List.of();
    }

    /** The mark, or "none". */
    public String mark() throws SQLException {
        List<String> newest =
                warehouse.tables("fin").contains("journal_inc")
                        ? warehouse.query(
                                "SELECT increment_value FROM fin.journal_inc ORDER BY id DESC LIMIT 1")
                        : List.of();
        return newest.isEmpty() ? "none" : newest.get(0);
    }

    @Override
    public void close() throws SQLException, IOException {
        started.forEach(Child::kill);
        warehouse.close();
        Folders.delete(temporary);
    }

    private Child launch(List<String> wrapper, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(Archive.launcher().toString());
        command.addAll(arguments);
        ProcessBuilder process = new ProcessBuilder(command).directory(folder.toFile());
        process.environment().clear();
        process.environment().putAll(environment);
        Child child = Child.start(process, folder, started.size() + "-" + arguments.get(0));
        started.add(child);
        return child;
    }

    private String text() {
        return """
                connections:
                  workday: {%s}
                resources:
                  pipelines:
                    finance:
                      ingestion_definition:
                        connection_name: workday
                        objects:
                          - report:
                              source_url: %s
                              destination_catalog: main
                              destination_schema: fin
                              destination_table: journal
                              table_configuration:
                                primary_keys: [id]
                                sequence_by: [posted]
                                workday_report_parameters:
                                  parameters:
                                    From: '{ coalesce(current_offset(), date("%s")) }'
                                    To: '{ current_date() }'
                """
                .formatted(
                        connection.entrySet().stream()
                                .map(option -> option.getKey() + ": '" + option.getValue() + "'")
                                .collect(Collectors.joining(", ")),
                        url,
                        payroll.firstDay);
    }
}
