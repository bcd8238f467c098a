package io.github.flinkworkday.connector.catalog;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.SampleSources;
import io.github.flinkworkday.simulator.SettableClock;
import io.github.flinkworkday.simulator.Tenant;
import io.github.flinkworkday.testing.Docs;

import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

class WorkdayCatalogITCase {
    private static final String PAGE = "docs/catalog.md";
    private static final LocalDate TODAY = LocalDate.of(2026, 6, 30);

    @TempDir private Path folder;
    @RegisterExtension private final PollingJob job = new PollingJob();

    private final Tenant tenant = Tenant.start();
    private final TableEnvironment tables = Cluster.batch(1);

    @AfterEach
    void stopTenant() {
        tenant.close();
    }

    @Test
    void theManualsExamplesRun() throws IOException {
        SampleSources.addTo(tenant, 1, 100, TODAY);
        Report workers = tenant.wql().source("allWorkers").report();
        Report journal = tenant.addReport(SampleReport.payrollJournal().rows(20).editable());

        List<List<Row>> results = run(Docs.example(PAGE, "query") + Docs.example(PAGE, "like"));

        assertThat(results.get(1)).containsExactly(Row.of("allWorkers"));
        assertThat(results.get(2))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(
                        workers.tableAsOf(TODAY, "fullName", "hireDate").stream()
                                .filter(row -> ((LocalDate) row.get(1)).getYear() == 2026)
                                .map(row -> Row.of(row.toArray()))
                                .toList());
        assertThat(queries())
                .contains(
                        "SELECT fullName, hireDate FROM allWorkers WHERE hireDate >= '2026-01-01'");
        assertThat(results.get(3).get(0).<BigDecimal>getFieldAs(0))
                .isEqualByComparingTo(
                        journal.rows().stream()
                                .map(row -> row.get("Amount", BigDecimal.class))
                                .reduce(BigDecimal.ZERO, BigDecimal::add));
        assertThat(results.get(4))
                .containsExactly(
                        Row.of(
                                workers
                                        .tableAsOf(LocalDate.of(2025, 12, 31), "workerActive")
                                        .stream()
                                        .filter(List.of(true)::equals)
                                        .count()));
        assertThat(query("SELECT workdayID FROM workers")).hasSize(100);
        assertThat(query("SHOW DATABASES IN wd")).containsExactly(Row.of("reports"), Row.of("wql"));
    }

    @Test
    void aTableLikeADataSourcePollsAndSeesRowsLeaveItsFilter() throws Exception {
        Report people = people();
        StreamTableEnvironment streaming = Cluster.streaming(1);
        streaming.executeSql(catalog());
        streaming.executeSql(
                "CREATE TABLE polled WITH ('scan.poll-interval' = '20 ms', 'deletes.max-share' = '1') LIKE wd.wql.people");
        streaming.executeSql("ALTER TABLE polled ADD PRIMARY KEY (ID) NOT ENFORCED");
        String declaration =
                Cluster.query(streaming, "SHOW CREATE TABLE polled").get(0).getFieldAs(0);

        job.start(declaration, "SELECT ID, name FROM polled WHERE name LIKE 'A%'", 1);
        job.awaitThat(() -> assertThat(job.table()).hasSize(2));
        people.update("1", "name", "Zed").delete("2").update("3", "name", "Abe");

        job.awaitThat(() -> assertThat(job.table()).singleElement().asString().contains("Abe"));
        assertThat(queries()).containsOnly("SELECT workdayID, ID, name FROM people");
    }

    @Test
    void aQueryOfAWideSourceAmongManyAsksOnlyForWhatItUses() throws IOException {
        addSources(250);
        Column[] fields =
                IntStream.range(0, 500)
                        .mapToObj(i -> Column.text("cf_aCalculatedFieldWithALongAlias" + i))
                        .toArray(Column[]::new);
        tenant.wql()
                .serve(Report.named("wide").columns(fields).build())
                .report()
                .add(ReportRow.of("cf_aCalculatedFieldWithALongAlias499", "x"));
        run(catalog());
        assertThat(tenant.requests()).isEmpty();

        assertThat(query("SELECT cf_aCalculatedFieldWithALongAlias499 FROM wd.wql.wide"))
                .containsExactly(Row.of("x"));

        assertThat(queries())
                .containsExactly("SELECT cf_aCalculatedFieldWithALongAlias499 FROM wide");
        assertThat(tenant.requests())
                .filteredOn(request -> request.path().endsWith("/dataSources"))
                .allMatch(request -> "wide".equals(request.parameter("alias")));
        assertThat(tenant.requests()).hasSizeLessThan(15);
        assertThat(query("SELECT COUNT(*) FROM wd.wql.wide")).containsExactly(Row.of(1L));
        assertThat(errorOf("SELECT * FROM wd.wql.wide")).contains("WQL takes 16000", "a subquery");
        assertThat(query("SHOW TABLES IN wd.wql")).hasSize(251);
    }

    @Test
    void namesAndTypesAreKeptForTenMinutes() throws Exception {
        Report people = people();
        SettableClock clock = SettableClock.at(TODAY);
        Map<String, String> options =
                Map.of(
                        "url",
                        tenant.wql().url(),
                        "oauth.client-id",
                        tenant.signIn().clientId(),
                        "oauth.client-secret",
                        reference(tenant.signIn().clientSecret()),
                        "oauth.refresh-token",
                        reference(tenant.signIn().refreshToken()));
        WorkdayCatalog catalog = new WorkdayCatalog("wd", new CatalogOptions(options), clock);
        ObjectPath path = new ObjectPath("wql", "people");
        catalog.open();
        catalog.getTable(path);
        catalog.listTables("wql");
        people.addColumn(Column.date("born"));
        addSources(1);

        clock.advance(Duration.ofMinutes(9));
        assertThat(catalog.getTable(path).getUnresolvedSchema().getColumns()).hasSize(3);
        assertThat(catalog.listTables("wql")).containsExactly("people");
        clock.advance(Duration.ofMinutes(1));
        assertThat(catalog.getTable(path).getUnresolvedSchema().getColumns()).hasSize(4);
        assertThat(catalog.listTables("wql")).containsExactly("people", "source0");
    }

    @Test
    void aRequiredFilterIsChosenOnlyIfThereIsNoChoice() throws IOException {
        people();
        tenant.wql().source("people").addFilter("all", row -> true).requireFilter();
        SampleSources.addTo(tenant, 1, 5, TODAY);
        run(catalog());

        assertThat(query("SELECT ID FROM wd.wql.people")).hasSize(3);
        assertThat(errorOf("SELECT paid FROM wd.wql.supplierInvoices"))
                .contains("prompt.dataSourceFilter", "unpaidInvoicesFilter");
        assertThat(
                        query(
                                "SELECT paid FROM wd.wql.supplierInvoices /*+ OPTIONS('prompt.dataSourceFilter' = 'unpaidInvoicesFilter') */"))
                .containsExactly(Row.of(false));
    }

    @Test
    void reportsNeedNoWqlAddress() throws IOException {
        Report people =
                tenant.addReport(
                        Report.named("Our people")
                                .columns(Column.text("ID"), Column.date("Day"))
                                .prompts(Prompt.dateFrom("From", "Day"))
                                .row("1", "2025-01-01")
                                .row("2", "2025-02-01")
                                .build());
        Report untyped =
                tenant.addReport(
                        Report.named("Untyped")
                                .columns(Column.text("ID"))
                                .enable(Quirk.NO_SCHEMA)
                                .build());
        run(
                "CREATE CATALOG wd WITH ('type' = 'workday', 'username' = 'isu', 'password' = '%s', 'reports' = '%s&From=2025-01-15 ; %s;');\nUSE CATALOG wd"
                        .formatted(
                                reference(tenant.signIn().password()),
                                people.url(),
                                untyped.url()));

        assertThat(query("SHOW DATABASES")).containsExactly(Row.of("reports"));
        assertThat(query("SELECT * FROM `Our people`"))
                .containsExactly(Row.of("2", LocalDate.of(2025, 2, 1)));
        assertThat(errorOf("DESCRIBE Untyped")).contains("no XSD", "a table of your own");
    }

    @Test
    void whatFlinkPrintsHasNoSecret() throws IOException {
        people();
        run(catalog());

        String printed =
                run(
                                """
                DESCRIBE CATALOG EXTENDED wd;
                SHOW CREATE CATALOG wd;
                SHOW CREATE TABLE wd.wql.people;
                EXPLAIN SELECT * FROM wd.wql.people WHERE name = 'Ann';
                """)
                        + errorOf("SELECT * FROM wd.wql.people /*+ OPTIONS('no-such' = '1') */");

        assertThat(printed)
                .contains("oauth.client-secret", "no-such")
                .doesNotContain(
                        tenant.signIn().clientSecret(),
                        tenant.signIn().refreshToken(),
                        "simulated-access-token");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            'url' = 'https://wd.example/api/wql/v1/a', 'oauth.refresh-token' = 'CANARY' | 'oauth.refresh-token' is spelled out
            'reports' = 'https://wd.example/r', 'username' = 'u', 'password' = 'CANARY' | Write ${env:NAME} or ${file:PATH}
            'reports' = 'https://wd.example/r', 'pasword' = 'CANARY'                    | Did you mean 'password'?
            'url' = 'https://u:CANARY@wd.example/api/wql/v1/a'                          | holds credentials
            'reports' = 'https://wd.example/r; https://u:CANARY@wd.example/s'           | Entry 2 of 'reports' holds credentials
            'reports' = 'https://wd.example/a/r;https://wd.example/b/r?Name=CANARY'     | two reports named 'r'
            'reports' = 'https://wd.example/r', 'scan.poll-interval' = '1 h'            | Give it in a hint
            'reports' = ' ; '                                                           | would have no tables
            """)
    void wrongOptionsAreExplainedWithoutTheirValuesAndLeaveNoCatalog(
            String options, String message) {
        assertThat(errorOf("CREATE CATALOG wd WITH ('type' = 'workday', " + options + ")"))
                .contains(message)
                .doesNotContain("CANARY");
        assertThat(tables.listCatalogs()).doesNotContain("wd");
    }

    @Test
    void aTableThatCannotBeDescribedSaysWhy() throws IOException {
        people().enable(Quirk.NO_SCHEMA);
        addSources(1);
        run(catalog());

        assertThat(errorOf("SELECT * FROM wd.wql.people"))
                .contains("lists no fields", "'wql.query'");
        assertThat(errorOf("SELECT * FROM wd.wql.Source0"))
                .contains("not found", "did you mean 'source0'");
        assertThat(errorOf("SELECT * FROM wd.wql.`people WHERE 1`")).contains("not found");
    }

    @Test
    void nothingCanBeChanged() throws IOException {
        people();
        run(catalog());

        assertThat(
                        List.of(
                                "CREATE TABLE wd.wql.t (a INT) WITH ('connector' = 'datagen')",
                                "CREATE VIEW wd.wql.v AS SELECT 1",
                                "CREATE DATABASE wd.mine",
                                "DROP DATABASE wd.wql CASCADE",
                                "DROP TABLE wd.wql.people",
                                "ALTER TABLE wd.wql.people SET ('time-zone' = 'UTC')",
                                "ALTER TABLE wd.wql.people RENAME TO others",
                                "CREATE FUNCTION wd.wql.f AS 'F'"))
                .allSatisfy(
                        statement ->
                                assertThat(errorOf(statement))
                                        .contains("only reads Workday", "CREATE TEMPORARY"));
    }

    private Report people() {
        return tenant.wql()
                .serve(
                        Report.named("people")
                                .columns(Column.text("ID"), Column.text("name"))
                                .key("ID")
                                .row("1", "Ann")
                                .row("2", "Al")
                                .row("3", "Bo")
                                .build())
                .report();
    }

    private void addSources(int count) {
        for (int i = 0; i < count; i++) {
            tenant.wql().serve(Report.named("source" + i).columns(Column.text("ID")).build());
        }
    }

    private String catalog() throws IOException {
        return withThisTenant(Docs.example(PAGE, "query").split(";\n")[0]);
    }

    private String withThisTenant(String sql) throws IOException {
        return sql.replace("https://wd.example", tenant.baseUrl())
                .replace("${env:WORKDAY_CLIENT_ID}", tenant.signIn().clientId())
                .replace("${env:WORKDAY_CLIENT_SECRET}", reference(tenant.signIn().clientSecret()))
                .replace("${env:WORKDAY_REFRESH_TOKEN}", reference(tenant.signIn().refreshToken()));
    }

    private String reference(String secret) throws IOException {
        return "${file:"
                + Files.writeString(Files.createTempFile(folder, "value", ""), secret)
                + "}";
    }

    private List<List<Row>> run(String script) throws IOException {
        return Stream.of(withThisTenant(script).split(";\n")).map(this::query).toList();
    }

    private List<Row> query(String sql) {
        return Cluster.query(tables, sql);
    }

    private String errorOf(String sql) {
        return ExceptionUtils.stringifyException(catchThrowable(() -> query(sql)));
    }

    private List<String> queries() {
        return tenant.requests().stream().map(Request::query).filter(Objects::nonNull).toList();
    }
}
