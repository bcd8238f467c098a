package io.github.flinkworkday.pipeline.nights;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.SettableClock;
import io.github.flinkworkday.simulator.Tenant;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A journal in a tenant, and what people do to it at random. */
final class Workday {
    private static final int LINES = 300;
    private static final int PAGE_ROWS = 10;

    private final Tenant tenant;
    private final Kind kind;
    private final SettableClock clock;
    private final Random random;
    private final Map<Integer, Line> lines = new TreeMap<>();
    private final Map<Integer, ReportRow> rows = new HashMap<>();

    private Report report;
    private LocalDate oldest;
    private int made;
    private boolean hidesMost;

    Workday(Tenant tenant, Kind kind, SettableClock clock, Random random) {
        this.tenant = tenant;
        this.kind = kind;
        this.clock = clock;
        this.random = random;
        this.oldest = clock.today().minusDays(kind == Kind.PARTITIONED ? 70 : 400);
        this.report = publish("isu");
        IntStream.range(0, LINES).forEach(n -> write(made++, anyDay()));
    }

    String url() {
        return kind == Kind.QUERY ? tenant.wql().url() : report.url();
    }

    /** The options that a query needs beside its URL. Each owner has a data source of its own. */
    List<String> queryLines() {
        return List.of(
                "wql.query: SELECT Line_ID, Person, Posted, Amount, Memo FROM " + report.name(),
                "oauth.client-id: " + tenant.signIn().clientId(),
                "oauth.client-secret: " + tenant.signIn().clientSecret(),
                "oauth.refresh-token: " + tenant.signIn().refreshToken());
    }

    LocalDate oldest() {
        return oldest;
    }

    /** Those that the integration user may see. */
    List<Line> visible() {
        return lines.values().stream().filter(line -> isVisible(line.id())).toList();
    }

    void editAnywhere() {
        Line line = List.copyOf(lines.values()).get(random.nextInt(lines.size()));
        switch (random.nextInt(15)) {
            case 0, 1, 2 -> write(made++, clock.today());
            case 3, 4 -> write(made++, anyDay());
            case 5, 6 -> write(line.number(), line.day());
            case 7, 8 -> write(line.number(), clock.today());
            case 9, 10 -> write(line.number(), anyDay());
            case 11 -> write(line.number(), clock.today().plusDays(45));
            default -> report.delete(lines.remove(line.number()).id());
        }
    }

    void purge(int days) {
        oldest = oldest.plusDays(days);
        lines.values().removeIf(line -> line.day().isBefore(oldest));
        report.purgeBefore("Posted", oldest);
    }

    void loseAccess() {
        hidesMost = true;
        report.hideRows(row -> !isVisible(row.get("Line_ID", String.class)));
    }

    void restoreAccess() {
        hidesMost = false;
        report.showAll();
    }

    void changeOwner() {
        report.clear();
        report = publish("successor");
        lines.keySet().forEach(number -> report.put(rows.get(number)));
    }

    private boolean isVisible(String id) {
        return !hidesMost || id.endsWith("0");
    }

    private Report publish(String owner) {
        String cursor = kind == Kind.HIDDEN ? "Changed" : "Posted";
        Report published =
                tenant.addReport(
                        Report.named(kind == Kind.QUERY ? "nights_" + owner : "Nights")
                                .owner(owner)
                                .columns(
                                        Column.text("Line_ID"),
                                        Column.text("Person"),
                                        Column.date("Posted"),
                                        Column.decimal("Amount"),
                                        Column.text("Memo"),
                                        Column.text("Ledger").notShown(),
                                        Column.date("Changed").notShown(),
                                        Column.text("Day").notShown())
                                .key("Line_ID")
                                .prompts(
                                        Prompt.dateFrom("From", cursor),
                                        Prompt.dateTo("To", cursor),
                                        Prompt.value("On", "Day"),
                                        Prompt.value("Ledger", "Ledger"))
                                .build());
        tenant.wql().maxPageRows(PAGE_ROWS).serve(published);
        return published;
    }

    private void write(int number, LocalDate day) {
        int amount = random.nextInt(20) == 0 ? Line.FILTERED_AMOUNT : 100 + random.nextInt(100_000);
        Line line = new Line(number, day, amount, "m" + amount);
        lines.put(number, line);
        rows.put(
                number,
                ReportRow.of(
                                "Line_ID",
                                line.id(),
                                "Person",
                                line.person(),
                                "Posted",
                                day,
                                "Amount",
                                amount)
                        .with("Memo", line.memo())
                        .with("Ledger", line.ledger())
                        .with("Changed", clock.today())
                        .with("Day", day.toString()));
        report.put(rows.get(number));
    }

    private LocalDate anyDay() {
        return oldest.plusDays(
                random.nextInt(1 + (int) ChronoUnit.DAYS.between(oldest, clock.today())));
    }
}
