package io.github.flinkworkday.connector.testing;

import io.github.flinkworkday.connector.batch.PlannedUpdate;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Request;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.StringUtils;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A tenant with a small journal report, and the options of a table over it. Today is 2026-03-10.
 */
public final class Journal implements AfterEachCallback {
    public static final String COLUMNS = "ID STRING, Posted DATE, Amount DECIMAL(18, 2)";
    public static final String KEYED = COLUMNS + ", PRIMARY KEY (ID) NOT ENFORCED";

    public final Tenant tenant = Tenant.start();
    public final Report report =
            tenant.addReport(
                    Report.named("Journal")
                            .columns(
                                    Column.text("ID"),
                                    Column.date("Posted"),
                                    Column.decimal("Amount"),
                                    Column.decimal("Version"),
                                    Column.text("Memo"),
                                    Column.text("Company"),
                                    Column.dateTime("Changed"))
                            .key("ID")
                            .prompts(
                                    Prompt.dateFrom("From", "Posted"),
                                    Prompt.dateTo("To", "Posted"),
                                    Prompt.value("Company", "Company"))
                            .build());
    public final Map<String, String> options = new LinkedHashMap<>();

    public Journal() {
        DatedTableFactory.setToday(day("03-10"));
        // Scripted faults are for runs of the report, until a test clears this rule.
        tenant.faults().when(Request::isSchema, Integer.MAX_VALUE, Fault.none());
        set(
                "url",
                report.url(),
                "username",
                tenant.signIn().username(),
                "password",
                tenant.signIn().password(),
                "cursor.column",
                "Posted",
                "cursor.start-prompt",
                "From",
                "cursor.end-prompt",
                "To",
                "cursor.start",
                "coalesce(current_offset(), date(\"2026-03-01\"))",
                "http.retry-backoff",
                "1 ms");
    }

    public static LocalDate day(String monthAndDay) {
        return monthAndDay == null ? null : LocalDate.parse("2026-" + monthAndDay);
    }

    public static ReportRow row(String id, String monthAndDay, int amount) {
        return ReportRow.of("ID", id, "Amount", amount).with("Posted", day(monthAndDay));
    }

    public Journal add(String id, String monthAndDay, int amount) {
        report.add(row(id, monthAndDay, amount));
        return this;
    }

    /** Keys and values in turn. A null value removes the option. */
    public Journal set(String... keysAndValues) {
        for (int i = 0; i < keysAndValues.length; i += 2) {
            options.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        options.values().removeIf(Objects::isNull);
        return this;
    }

    public Journal asSnapshot() {
        options.keySet().removeIf(key -> key.startsWith("cursor."));
        return this;
    }

    /** Reads the same rows through WQL, with the same cursor. */
    public Journal asQuery(String query) {
        tenant.wql().serve(report);
        return useRefreshToken()
                .set(
                        "url",
                        tenant.wql().url(),
                        "wql.query",
                        query,
                        "cursor.start-prompt",
                        null,
                        "cursor.end-prompt",
                        null);
    }

    /** With a token that no other test has, as a process shares what it buys. */
    public Journal useRefreshToken() {
        var client = tenant.signIn().client("id", "secret", UUID.randomUUID().toString());
        return set(
                "username",
                null,
                "password",
                null,
                "oauth.client-id",
                client.clientId(),
                "oauth.client-secret",
                client.clientSecret(),
                "oauth.refresh-token",
                client.refreshToken());
    }

    public String ddl(String columns) {
        return "CREATE TABLE journal ("
                + columns
                + ") WITH ('connector' = 'workday-dated'"
                + options.entrySet().stream()
                        .map(
                                option ->
                                        ", '"
                                                + option.getKey()
                                                + "' = '"
                                                + option.getValue().replace("'", "''")
                                                + "'")
                        .collect(Collectors.joining())
                + ")";
    }

    /** Runs a query in batch mode. */
    public List<String> select(String columns, String query) {
        TableEnvironment tables = Cluster.batch(2);
        tables.executeSql(ddl(columns));
        return Cluster.query(tables, query).stream().map(Journal::text).sorted().toList();
    }

    public List<String> selectAll() {
        return select(KEYED, "SELECT * FROM journal");
    }

    /** Reads the next update in one request, keyed by ID and without a job. Returns the keys. */
    public List<String> inspect(String columns) {
        ReportTable table = new ReportTable(options, Tables.columns(columns), List.of("ID"));
        UpdatePlan plan =
                table.shape.next(
                        new Progress(table.schedule.initialOffset, null, true),
                        DatedTableFactory.now);
        List<String> ids = new ArrayList<>();
        PlannedUpdate.sample(
                table,
                plan.withPartitions(plan.partitions.subList(0, 1)),
                /* mayAskForLess= */ false,
                row -> ids.add(row.getString(0).toString()),
                null);
        return ids;
    }

    /** The report's rows, in the form that {@link #selectAll} gives. */
    public List<String> expected() {
        return report.table("ID", "Posted", "Amount").stream()
                .map(values -> text(Row.of(values.toArray())))
                .sorted()
                .toList();
    }

    /** The requests that run the report, as against those for its XSD. */
    public List<Request> runs() {
        return tenant.requests().stream().filter(request -> !request.isSchema()).toList();
    }

    /** Each run's window, without the year. */
    public List<String> windows() {
        return runs().stream().map(Journal::window).toList();
    }

    public static String text(Row row) {
        return IntStream.range(0, row.getArity())
                .mapToObj(row::getField)
                .map(
                        value ->
                                value instanceof BigDecimal number
                                        ? number.stripTrailingZeros().toPlainString()
                                        : StringUtils.arrayAwareToString(value)
                                                .replace("2026-", ""))
                .collect(Collectors.joining(" "));
    }

    private static String window(Request request) {
        return (request.parameter("From") + ".." + request.parameter("To")).replace("2026-", "");
    }

    @Override
    public void afterEach(ExtensionContext context) {
        tenant.close();
    }
}
