package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.Background;
import io.github.flinkworkday.pipeline.testing.Option;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.pipeline.testing.ShapesTestBase;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.INTERRUPTED;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plays seeded histories on a file with all four shapes at once. A tenth of the requests fail,
 * Workday is edited during runs, and every other run is stopped at a random request.
 */
@Tag("thorough")
class RandomShapesITCase extends ShapesTestBase {
    private static final int STEPS = 4;
    private static final YearMonth FIRST_PERIOD = YearMonth.of(2025, 12);

    private Random random;
    private Report workers;
    private Report results;
    private Report headcount;
    private Report lines;
    private Report periods;
    private Report companies;
    private int created;

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void afterALastSweepEachTableEqualsItsReport(int seed) throws Exception {
        random = new Random(seed);
        workers = workers();
        results = payResults();
        headcount = headcount();
        lines = ledgerLines();
        periods = periods().add(period(FIRST_PERIOD));
        companies = companies().add(ReportRow.of("Company", company("c0")));
        pipeline(
                Stream.of("changed", "keyless", "as-of", "periods")
                        .map(this::recipeText)
                        .toArray(String[]::new));
        editFile("from: 2023-03-31", "from: 2025-11-30");

        editFile(
                "http.retry-backoff",
                "http.max-retries: 20, deletes.max-share: 1, deletes.purged: remove, http.retry-backoff");
        IntStream.range(0, 80).forEach(n -> edit());
        tenant.faults().share(0.1, seed);
        for (int step = 0; step < STEPS; step++) {
            tenant.beforeRequest(request -> edit());
            if (step % 2 == 0) {
                runUntilRequest(5 + random.nextInt(15));
            }
            run(step == STEPS - 2 ? new Option[] {SWEEP} : new Option[0]);
            tenant.clearHooks();
            clock.advance(Duration.ofDays(1 + random.nextInt(12)));
            run();
            // No sweep is needed for what was added or edited, though the deleted stay until one.
            assertThat(query("SELECT \"Employee_ID\", \"Title\" FROM fin.\"Workers\""))
                    .containsAll(textOf(workers.table("Employee_ID", "Title")));
        }
        run(SWEEP);
        assertThat(query("SELECT \"Employee_ID\", \"Title\" FROM fin.\"Workers\""))
                .containsExactlyInAnyOrderElementsOf(textOf(workers.table("Employee_ID", "Title")));
        assertThat(
                        query(
                                "SELECT \"Worker\", \"Paid\", CAST(\"Amount\" AS int) FROM fin.\"Pay_Results\""))
                .containsExactlyInAnyOrderElementsOf(textOf(results.table()));
        assertThat(
                        query(
                                "SELECT \"Line_ID\", period, CAST(\"Amount\" AS int) FROM fin.\"Ledger_Lines\""))
                .containsExactlyInAnyOrderElementsOf(textOf(lines.table("Line_ID", "P", "Amount")));
        for (YearMonth month = FIRST_PERIOD.minusMonths(1);
                !month.atEndOfMonth().isAfter(clock.today());
                month = month.plusMonths(1)) {
            assertThat(
                            query(
                                    "SELECT \"Employee_ID\", \"Title\" FROM fin.\"Headcount\" WHERE as_of = DATE '%s'"
                                            .formatted(month.atEndOfMonth())))
                    .containsExactlyInAnyOrderElementsOf(
                            textOf(headcount.tableAsOf(month.atEndOfMonth())));
        }
    }

    /** Stops a run as a signal does, if it gets that far. */
    private void runUntilRequest(int last) throws Exception {
        Background run = new Background(this::tryRun);
        AtomicInteger requests = new AtomicInteger();
        tenant.beforeRequest(
                request -> {
                    if (requests.incrementAndGet() == last) {
                        run.interrupt();
                    }
                });
        Result result = run.start().result();
        assertThat(result.status()).as(result.messages()).isIn(DONE, INTERRUPTED);
        requests.set(last);
    }

    private static List<String> textOf(List<List<Object>> rows) {
        return rows.stream()
                .map(
                        row ->
                                row.stream()
                                        .map(
                                                value ->
                                                        String.valueOf(value)
                                                                .replaceFirst("^2026-", ""))
                                        .collect(joining(" ")))
                .toList();
    }

    private synchronized void edit() {
        String id = "N" + created++;
        int value = random.nextInt(3);
        YearMonth month = FIRST_PERIOD.plusMonths(random.nextInt(periods.rows().size()));
        String company = "c" + random.nextInt(companies.rows().size());
        switch (random.nextInt(14)) {
            case 0, 1 -> workers.add(worker(id, "T" + value));
            case 2 ->
                    anyOf(workers)
                            .ifPresent(row -> workers.update(row.get("Employee_ID"), "Title", id));
            case 3 -> anyOf(workers).ifPresent(row -> workers.delete(row.get("Employee_ID")));
            case 4 -> results.add(pay("W" + value, daysAgo(60), value));
            case 5 -> anyOf(results).ifPresent(results::add);
            case 6 ->
                    anyOf(results)
                            .ifPresent(
                                    row ->
                                            results.deleteOne(row)
                                                    .add(row.with("Paid", daysAgo(60))));
            case 7 -> anyOf(results).ifPresent(results::deleteOne);
            case 8 -> headcount.hire(daysAgo(120).minusDays(60), worker(id, "T" + value));
            case 9 ->
                    anyOf(headcount)
                            .ifPresent(
                                    row ->
                                            headcount.terminate(
                                                    daysAgo(60), row.get("Employee_ID")));
            case 10, 11 -> lines.add(line(id, month, company, value));
            case 12 ->
                    anyOf(lines)
                            .ifPresent(
                                    row ->
                                            lines.put(
                                                    line(
                                                            row.get("Line_ID", String.class),
                                                            month,
                                                            company,
                                                            value)));
            default -> {
                if (value == 0 && periods.rows().size() < 4) {
                    periods.add(period(FIRST_PERIOD.plusMonths(periods.rows().size())));
                } else if (value == 1 && companies.rows().size() < 3) {
                    companies.add(ReportRow.of("Company", company("c" + companies.rows().size())));
                } else {
                    anyOf(lines).ifPresent(row -> lines.delete(row.get("Line_ID")));
                }
            }
        }
    }

    private Optional<ReportRow> anyOf(Report report) {
        List<ReportRow> rows = report.rows();
        return rows.isEmpty()
                ? Optional.empty()
                : Optional.of(rows.get(random.nextInt(rows.size())));
    }

    private LocalDate daysAgo(int most) {
        return clock.today().minusDays(random.nextInt(most));
    }
}
