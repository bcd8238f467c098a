package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.Option;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Quirk;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.time.Duration;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Plays seeded histories of edits, also in the middle of reads, with faults on a fifth of the
 * requests.
 */
class RandomHistoryITCase extends PipelineTestBase {
    private static final int STEPS = 6;

    private final Map<String, String> live = new TreeMap<>();
    private final Set<String> movedBackDuringRun = new HashSet<>();

    private Random random;
    private int created;

    @ParameterizedTest
    @CsvSource({
        "1, deletes.mode: hard, TRUE",
        "2, deletes.mode: soft, _deleted_at IS NULL",
        "3, scd_type: SCD_TYPE_2, \"__END_AT\" IS NULL"
    })
    void afterALastSweepTheTableEqualsTheReportAndNoLiveKeyWasDeleted(
            long seed, String mode, String isCurrent) {
        random = new Random(seed);
        incrementalWith(
                List.of(
                        "From: '{ coalesce(current_offset(), date(\"2026-02-01\")) }'",
                        UP_TO_TODAY),
                mode,
                "cursor.lookback: 2 d",
                "scan.window-size: 9 d",
                "deletes.sweep-range: all",
                "http.max-retries: 20");
        journal.enable(Quirk.SHUFFLED_ROWS);
        IntStream.range(0, 40).forEach(n -> insert(-random.nextInt(37)));
        tenant.faults().share(0.2, seed);
        run();

        for (int step = 0; step < STEPS; step++) {
            clock.advance(Duration.ofDays(random.nextInt(3)));
            IntStream.range(0, 6).forEach(n -> edit());
            Set<String> before = keys(isCurrent);
            movedBackDuringRun.clear();
            tenant.beforeRequest(request -> edit());
            run(step % 2 == 1 ? new Option[] {SWEEP} : new Option[0]);
            tenant.clearHooks();

            // A date that moves into a window already read looks deleted until the next sweep.
            before.retainAll(live.keySet());
            before.removeAll(movedBackDuringRun);
            assertThat(keys(isCurrent)).as("step %d", step).containsAll(before);
        }

        clock.advance(Duration.ofDays(1));
        run(SWEEP);
        assertThat(rowsWhere(isCurrent)).containsExactlyInAnyOrderElementsOf(live.values());
    }

    private Set<String> keys(String condition) {
        return new HashSet<>(query("SELECT \"Line_ID\" FROM fin.journal WHERE " + condition));
    }

    private synchronized void edit() {
        String key = List.copyOf(live.keySet()).get(random.nextInt(live.size()));
        LocalDate posted = journal.row(key).get("Posted", LocalDate.class);
        switch (random.nextInt(8)) {
            case 0 -> insert(0);
            case 1 -> insert(-random.nextInt(30));
            case 2 -> insert(1);
            case 3 -> write(key, posted);
            case 4 -> write(key, clock.today());
            case 5 -> write(key, clock.today().plusDays(1));
            case 6 -> {
                movedBackDuringRun.add(key);
                write(key, clock.today().minusDays(1 + random.nextInt(30)));
            }
            default -> {
                journal.delete(key);
                live.remove(key);
            }
        }
    }

    private void insert(int daysFromToday) {
        write("L" + created++, clock.today().plusDays(daysFromToday));
    }

    private void write(String key, LocalDate posted) {
        String row = key + " " + posted.toString().substring(5) + " " + random.nextInt(1000);
        live.put(key, row);
        put(row);
    }
}
