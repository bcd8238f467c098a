package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.table.WorkdayTableFactory;
import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Instance;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.Tenant;
import io.github.flinkworkday.testing.Docs;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.description.TextElement;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.TimeUtils;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static org.assertj.core.api.Assertions.assertThat;

/** Holds the connector's page equal to the code. */
class ManualITCase {
    private static final String PAGE = "docs/connector.md";

    @Test
    void theOptionsTableIsTheCodes() throws Exception {
        Set<ConfigOption<?>> forwarded = new WorkdayTableFactory().forwardOptions();
        List<String> rows = new ArrayList<>();
        for (Field field : WorkdayOptions.class.getFields()) {
            if (field.get(null) instanceof ConfigOption<?> option) {
                Class<?> type =
                        (Class<?>)
                                ((ParameterizedType) field.getGenericType())
                                        .getActualTypeArguments()[0];
                rows.add(
                        "| `%s` | %s | %s | %s | %s | %s |"
                                .formatted(
                                        option.key(),
                                        option == WorkdayOptions.URL ? "yes" : "no",
                                        forwarded.contains(option) ? "yes" : "no",
                                        defaultOf(option),
                                        type.isEnum() ? "Enum" : type.getSimpleName(),
                                        ((TextElement) option.description().getBlocks().get(0))
                                                .getFormat()));
            }
        }
        Files.write(Path.of("target/options.md"), rows);

        String table = Docs.page(PAGE).split("\n## Options\n")[1].split("\n## ")[0];
        assertThat(
                        table.lines()
                                .filter(
                                        line ->
                                                line.startsWith("| `")
                                                        && !line.matches("\\| `[a-z]+\\.<.*"))
                                .toList())
                .as("the rows in target/options.md")
                .isEqualTo(rows);
    }

    @Test
    void theSqlExampleFillsAPostgresTable(@TempDir Path folder) throws Exception {
        try (Tenant tenant = Tenant.start();
                TestPostgres postgres = TestPostgres.createDatabase();
                Connection connection = postgres.connect();
                Statement sql = connection.createStatement()) {
            Report report = payroll(tenant);
            sql.execute(
                    "CREATE TABLE journals (id text PRIMARY KEY, posted date, amount numeric(18, 2))");
            String script =
                    Docs.example(PAGE, "sql")
                            .replace("https://tenant.example.com", tenant.baseUrl())
                            .replace("s3://bucket/checkpoints", folder.toUri().toString())
                            .replace(
                                    "jdbc:postgresql://db.example.com/finance",
                                    postgres.url() + "?user=postgres")
                            .replace(
                                    "${env:WORKDAY_PASSWORD}",
                                    "${file:"
                                            + Files.writeString(
                                                    folder.resolve("password"),
                                                    tenant.signIn().password())
                                            + "}");
            TableEnvironment tables = Cluster.streaming(2);
            TableResult last = null;
            for (String statement : script.split(";\n")) {
                Matcher setting = Pattern.compile("SET '(.*)' = '(.*)'").matcher(statement.strip());
                if (setting.matches()) {
                    tables.getConfig().set(setting.group(1), setting.group(2));
                } else {
                    last = tables.executeSql(statement);
                }
            }

            PollingJob.await()
                    .until(
                            () -> {
                                ResultSet count = sql.executeQuery("SELECT count(*) FROM journals");
                                return count.next() && count.getLong(1) == report.rowCount();
                            });
            last.getJobClient().orElseThrow().cancel().get();
        }
    }

    @Test
    void theNestedExampleReadsGroupsListsIdsAndMetadata() {
        try (Tenant tenant = Tenant.start()) {
            tenant.signIn().required(false);
            tenant.addReport(
                    Report.named("Expenses")
                            .key("Expense")
                            .columns(
                                    io.github.flinkworkday.simulator.Column.text("Expense"),
                                    io.github.flinkworkday.simulator.Column.instance("Company"),
                                    io.github.flinkworkday.simulator.Column.multiInstance("Tags"),
                                    io.github.flinkworkday.simulator.Column.group(
                                            "Lines_group",
                                            io.github.flinkworkday.simulator.Column.text("Account"),
                                            io.github.flinkworkday.simulator.Column.decimal(
                                                    "Amount")))
                            .row(
                                    "E1",
                                    Instance.of("Acme", "w1"),
                                    List.of("Audit", "Travel"),
                                    Map.of("Account", "6100", "Amount", "2.5"))
                            .build());
            TableEnvironment tables = Cluster.batch(1);
            tables.executeSql(
                    Docs.example(PAGE, "nested")
                            .replace("https://tenant.example.com", tenant.baseUrl()));

            assertThat(
                            Cluster.query(
                                    tables,
                                    "SELECT Company.ids['WID'], Tags[2], Lines_group[1].Amount, fetched_at IS NOT NULL FROM expenses"))
                    .containsExactly(Row.of("w1", "Travel", new BigDecimal("2.50"), true));
        }
    }

    @Test
    void theDataStreamExampleRuns() throws Exception {
        String source =
                Docs.page(
                        "flink-connector-workday/src/test/java/io/github/flinkworkday/connector/JournalExample.java");
        assertThat(source)
                .containsIgnoringWhitespaces(Docs.example(PAGE, "record"))
                .containsIgnoringWhitespaces(Docs.example(PAGE, "datastream"));
        try (Tenant tenant = Tenant.start()) {
            Report report = payroll(tenant);

            List<Change<JournalExample.Line>> changes =
                    JournalExample.journals(
                                    Cluster.env(2, "pipeline.generic-types", "false"),
                                    report.url(),
                                    tenant.signIn().password())
                            .executeAndCollect((int) report.rowCount());

            assertThat(
                            changes.stream()
                                    .map(Change::getRecord)
                                    .map(
                                            line ->
                                                    Journal.text(
                                                            Row.of(
                                                                    line.id(),
                                                                    line.date(),
                                                                    line.amount()))))
                    .containsExactlyInAnyOrderElementsOf(
                            report.table("Journal_ID", "Journal_Date", "Amount").stream()
                                    .map(values -> Journal.text(Row.of(values.toArray())))
                                    .toList());
        }
    }

    private static Report payroll(Tenant tenant) {
        return tenant.addReport(
                SampleReport.payrollJournal()
                        .rows(200)
                        .between(LocalDate.parse("2025-01-01"), LocalDate.parse("2025-06-30"))
                        .editable());
    }

    private static String defaultOf(ConfigOption<?> option) {
        if (!option.hasDefaultValue()) {
            return "(none)";
        }
        Object value = option.defaultValue();
        return "`"
                + (value instanceof Duration duration
                        ? TimeUtils.formatWithHighestUnit(duration)
                        : value instanceof Enum ? value.toString().toLowerCase(Locale.ROOT) : value)
                + "`";
    }
}
