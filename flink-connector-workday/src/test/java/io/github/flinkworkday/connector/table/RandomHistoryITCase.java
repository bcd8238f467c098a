package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;

/** Seeded edits land between any two requests of a polling job, amid faults and failovers. */
class RandomHistoryITCase {
    private static final int EDITS = 150;

    @RegisterExtension
    final Journal journal =
            new Journal()
                    .set(
                            "scan.poll-interval",
                            "10 ms",
                            "deletes.sweep-range",
                            "all",
                            "scan.window-size",
                            "4 d",
                            "http.max-retries",
                            "50");

    @RegisterExtension final PollingJob job = new PollingJob();

    /** Keys that were deleted, or back-dated and so perhaps moved into a window already read. */
    private final Set<String> mayBeDeleted = ConcurrentHashMap.newKeySet();

    private final AtomicInteger edits = new AtomicInteger();
    private volatile LocalDate today = day("03-10");
    private Random random;
    private int inserted;

    @ParameterizedTest
    @CsvSource({
        "1, Posted, 10 ms",
        "2, Posted, 10 ms",
        "3, Posted,",
        "4, Posted,",
        "5,, 10 ms",
        "6,,"
    })
    void afterALastSweepTheTableEqualsTheReport(int seed, String cursorColumn, String sweepInterval)
            throws Exception {
        journal.set("cursor.column", cursorColumn, "deletes.sweep-interval", sweepInterval);
        random = new Random(seed);
        IntStream.rangeClosed(1, 10)
                .forEach(day -> journal.add("fixed" + day, "03-%02d".formatted(day), 0));
        IntStream.range(0, 60).forEach(i -> insert(anyDay(0)));
        journal.tenant
                .faults()
                .share(
                        0.15,
                        seed,
                        Fault.status(500),
                        Fault.tooManyRequests(),
                        Fault.cutMidRow(),
                        Fault.maintenancePage(200),
                        Fault.emptyBody());
        journal.tenant.beforeRequest(request -> edit());
        job.start(
                journal.set(
                        "cursor.lookback",
                        seed % 3 + " d",
                        "cursor.end",
                        "date_sub(current_date(), " + seed % 2 + ")"),
                1 + seed % 4,
                Stream.concat(
                                Stream.of(PollingITCase.RESTARTING),
                                Stream.of(
                                        "execution.checkpointing.unaligned.enabled",
                                        String.valueOf(seed % 2 == 1)))
                        .toArray(String[]::new));

        job.awaitThat(() -> assertThat(edits).hasValue(EDITS));
        DatedTableFactory.setToday(today.plusDays(5));

        job.awaitTable(journal.expected());
        assertThat(
                        job.takeChanges().stream()
                                .filter(change -> change.startsWith("-"))
                                .map(change -> change.substring(1, change.indexOf(' '))))
                .isNotEmpty()
                .isSubsetOf(mayBeDeleted);
    }

    private synchronized void edit() {
        if (edits.get() == EDITS) {
            return;
        }
        List<ReportRow> rows =
                journal.report.rows().stream()
                        .filter(row -> row.get("ID", String.class).startsWith("R"))
                        .toList();
        String id = rows.get(random.nextInt(rows.size())).get("ID", String.class);
        switch (random.nextInt(10)) {
            case 0 -> insert(today);
            case 1 -> insert(anyDay(3));
            case 2, 3 -> journal.report.update(id, "Amount", random.nextInt(100));
            case 4, 5, 6 ->
                    journal.report.update(
                            id,
                            row -> row.with("Posted", today).with("Amount", random.nextInt(100)));
            case 7 -> {
                mayBeDeleted.add(id);
                journal.report.update(id, "Posted", anyDay(0));
            }
            case 8 -> {
                mayBeDeleted.add(id);
                journal.report.delete(id);
            }
            default -> {
                today = today.plusDays(random.nextInt(2));
                DatedTableFactory.setToday(today);
            }
        }
        if (edits.incrementAndGet() % 50 == 0) {
            job.failOnce(change -> true);
        }
    }

    private void insert(LocalDate date) {
        journal.report.add(ReportRow.of("ID", "R" + ++inserted, "Posted", date, "Amount", 0));
    }

    private LocalDate anyDay(int daysAhead) {
        return day("03-01")
                .plusDays(
                        random.nextInt(
                                1
                                        + daysAhead
                                        + (int) ChronoUnit.DAYS.between(day("03-01"), today)));
    }
}
