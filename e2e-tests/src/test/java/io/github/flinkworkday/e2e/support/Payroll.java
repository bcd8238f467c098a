package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Tenant;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A tenant with a journal of {@link #DAYS} days that keeps changing. Only the last few days change,
 * so an older row that a failure loses stays lost, and a test sees it.
 */
public final class Payroll implements AutoCloseable {
    public static final int DAYS = 120;
    public static final String[] COLUMNS = {"id", "posted", "amount"};
    public static final String SCHEMA =
            "id STRING, posted DATE, amount DECIMAL(18, 2), PRIMARY KEY (id) NOT ENFORCED";
    public static final String SCHEMA_WITH_MEMO = SCHEMA.replace("PRIMARY", "memo STRING, PRIMARY");
    private static final int CHANGING_DAYS = 5;

    public final Tenant tenant = Tenant.start();
    public final Report report;
    public final LocalDate lastDay;
    public final LocalDate firstDay;
    private final Random random = new Random(1);
    private final List<String> deletable = new ArrayList<>();
    private int rows;
    private int addedDays;

    /** Ends the day before yesterday, so that midnight may pass during a test. */
    public Payroll(int rowsPerDay) {
        this(rowsPerDay, LocalDate.now(ZoneId.of("America/Los_Angeles")).minusDays(2));
    }

    public Payroll(int rowsPerDay, LocalDate lastDay) {
        this.lastDay = lastDay;
        this.firstDay = lastDay.minusDays(DAYS - 1);
        report =
                tenant.addReport(
                        Report.named("Journal")
                                .columns(
                                        Column.text("id"),
                                        Column.date("posted"),
                                        Column.decimal("amount"),
                                        Column.text("memo"))
                                .key("id")
                                .prompts(
                                        Prompt.dateFrom("From", "posted"),
                                        Prompt.dateTo("To", "posted"))
                                .build());
        report.enable(Quirk.SHUFFLED_ROWS);
        List<ReportRow> all = new ArrayList<>();
        for (int age = DAYS - 1; age >= 0; age--) {
            for (int i = 0; i < rowsPerDay; i++) {
                ReportRow row = newRow(lastDay.minusDays(age));
                all.add(row);
                if (age < CHANGING_DAYS) {
                    deletable.add((String) row.get("id"));
                }
            }
        }
        report.addAll(all);
        Collections.shuffle(deletable, random);
    }

    /** Adds a row, edits one, and moves one to the last day: what an update finds unaided. */
    public void edit() {
        report.atomically(
                () -> {
                    report.add(newRow(lastDay));
                    report.update(
                            anyRecent(),
                            row -> row.with("posted", lastDay).with("amount", amount()));
                    report.update(anyRecent(), "posted", lastDay);
                });
    }

    /**
     * Also edits a back-dated row and deletes one, which take a sweep. The deleted row is one of
     * the first load: a restore cannot take back a key that its state has never seen.
     */
    public void editAndDelete() {
        report.atomically(
                () -> {
                    edit();
                    report.update(anyRecent(), "amount", amount());
                    report.delete(deletable.remove(0));
                });
    }

    /** Adds the next day's rows, and moves a row of the day before there. */
    public LocalDate addDay(int count) {
        LocalDate day = lastDay.plusDays(++addedDays);
        report.update("J%06d".formatted(rows), "posted", day);
        report.addAll(Stream.generate(() -> newRow(day)).limit(count).toList());
        return day;
    }

    public List<String> expected(String... columns) {
        return Rows.lines(report.table(columns));
    }

    /** The options of a table that reads the journal once. */
    public Map<String, String> options() {
        Map<String, String> options = new LinkedHashMap<>();
        options.put("connector", "workday");
        options.put("url", report.url());
        options.put("username", tenant.signIn().username());
        options.put("password", "${env:WORKDAY_PASSWORD}");
        options.put("cursor.column", "posted");
        options.put("cursor.start-prompt", "From");
        options.put("cursor.end-prompt", "To");
        options.put("cursor.start", "coalesce(current_offset(), date(\"" + firstDay + "\"))");
        options.put("scan.window-size", "20 d");
        options.put("http.retry-backoff", "10 ms");
        return options;
    }

    public Map<String, String> pollingOptions() {
        Map<String, String> options = options();
        options.put("scan.poll-interval", "500 ms");
        options.put("deletes.sweep-interval", "1 s");
        options.put("deletes.sweep-range", "15 d");
        return options;
    }

    public static String createTable(String name, String schema, Map<String, String> options) {
        return "CREATE TABLE %s (%s) WITH (%s);\n"
                .formatted(
                        name,
                        schema,
                        options.entrySet().stream()
                                .map(
                                        each ->
                                                "'%s' = '%s'"
                                                        .formatted(each.getKey(), each.getValue()))
                                .collect(Collectors.joining(",\n  ")));
    }

    @Override
    public void close() {
        tenant.close();
    }

    private ReportRow newRow(LocalDate day) {
        rows++;
        return ReportRow.of("id", "J%06d".formatted(rows), "posted", day)
                .with("amount", amount())
                .with("memo", "Entry " + rows);
    }

    private String anyRecent() {
        return deletable.get(random.nextInt(deletable.size()));
    }

    private BigDecimal amount() {
        return BigDecimal.valueOf(random.nextInt(1_000_000), 2);
    }
}
