package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.TestPostgres;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static java.util.stream.Collectors.groupingBy;

/**
 * A copy, a filter, an aggregate and a join of the journal in PostgreSQL, and what each must hold.
 */
public final class Queries {
    public static final BigDecimal LIMIT = new BigDecimal(5000);

    private static final String[] COLUMNS = {"id", "posted", "amount", "memo"};

    /** The other side of the join: a name for each day, polled as a snapshot. */
    public final Report days;

    private final Payroll payroll;
    private final TestPostgres postgres;
    private final List<Query> queries = new ArrayList<>();

    private record Query(PostgresSink sink, String select, Supplier<Stream<List<Object>>> result) {}

    public Queries(Payroll payroll, TestPostgres postgres) throws SQLException {
        this.payroll = payroll;
        this.postgres = postgres;
        days =
                payroll.tenant.addReport(
                        Report.named("Days")
                                .columns(Column.text("id"), Column.text("name"))
                                .key("id")
                                .build());
        payroll.firstDay
                .datesUntil(payroll.lastDay.plusDays(1))
                .forEach(day -> days.add(ReportRow.of("id", day.toString(), "name", "open")));
        add(
                "copied",
                "SELECT id, posted, amount, '' FROM report",
                () -> lines().map(line -> with(line, "")));
        add(
                "filtered",
                "SELECT id, posted, amount, '' FROM report WHERE amount > " + LIMIT,
                () -> lines().filter(Queries::passesFilter).map(line -> with(line, "")));
        add(
                "summed",
                "SELECT CAST(posted AS STRING), MAX(posted), CAST(SUM(amount) AS DECIMAL(18, 2)), CAST(COUNT(*) AS STRING) FROM report GROUP BY CAST(posted AS STRING)",
                () ->
                        lines().collect(groupingBy(line -> line.get("posted"))).values().stream()
                                .map(Queries::sum));
        add(
                "joined",
                "SELECT r.id, r.posted, r.amount, d.name FROM report r JOIN `days` d ON CAST(r.posted AS STRING) = d.id",
                () ->
                        lines().map(
                                        line ->
                                                with(
                                                        line,
                                                        days.row(line.get("posted").toString())
                                                                .get("name"))));
    }

    public static boolean passesFilter(ReportRow line) {
        return line.get("amount", BigDecimal.class).compareTo(LIMIT) > 0;
    }

    /** One job for all four, from a journal with these options. */
    public String script(Map<String, String> options) {
        Map<String, String> snapshot = new LinkedHashMap<>(options);
        snapshot.keySet().removeIf(key -> key.matches("(cursor|deletes)\\..*|scan.window-size"));
        snapshot.put("url", days.url());
        StringBuilder script =
                new StringBuilder(Payroll.createTable("report", Payroll.SCHEMA, options))
                        .append(
                                Payroll.createTable(
                                        "`days`",
                                        "id STRING, name STRING, PRIMARY KEY (id) NOT ENFORCED",
                                        snapshot));
        queries.forEach(query -> script.append(query.sink.declaration()));
        // Flink 2.3 asks for this where it can't derive the sink's key from a query.
        script.append("SET 'table.exec.sink.require-on-conflict' = 'false';\n");
        script.append("EXECUTE STATEMENT SET BEGIN\n");
        queries.forEach(
                query ->
                        script.append(
                                "INSERT INTO %s %s;\n".formatted(query.sink.name(), query.select)));
        return script.append("END;\n").toString();
    }

    public void awaitEqual(Job job) {
        for (Query query : queries) {
            List<String> result = Rows.lines(query.result.get().toList());
            Wait.forIt(query.sink.name() + " equal to its query")
                    .failFast(job::failIfEnded)
                    .untilAsserted(() -> Rows.assertEqual(query.sink.rows(COLUMNS), result));
        }
    }

    public void emptyTheSinks() throws SQLException {
        try (Connection connection = postgres.connect();
                Statement statement = connection.createStatement()) {
            for (Query query : queries) {
                statement.execute("TRUNCATE " + query.sink.name());
            }
        }
    }

    private void add(String sink, String select, Supplier<Stream<List<Object>>> result)
            throws SQLException {
        queries.add(new Query(new PostgresSink(postgres, sink), select, result));
    }

    private Stream<ReportRow> lines() {
        return payroll.report.rows().stream();
    }

    private static List<Object> with(ReportRow line, Object memo) {
        return List.of(line.get("id"), line.get("posted"), line.get("amount"), memo);
    }

    private static List<Object> sum(List<ReportRow> ofOneDay) {
        Object day = ofOneDay.get(0).get("posted");
        BigDecimal total =
                ofOneDay.stream()
                        .map(line -> line.get("amount", BigDecimal.class))
                        .reduce(BigDecimal.ZERO, BigDecimal::add);
        return List.of(day, day, total, ofOneDay.size());
    }
}
