package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.spec.ReportTable;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import static io.github.flinkworkday.connector.testing.Tables.journal;
import static org.assertj.core.api.Assertions.assertThat;

class UpdateSequenceTest {
    private static final Instant NOON = Instant.parse("2026-03-10T19:00:00Z");
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private final ReportTable table =
            journal(
                    "scan.poll-interval", "1 h",
                    "deletes.sweep-interval", "24 h",
                    "deletes.sweep-range", "all");
    private Instant now = NOON;
    private UpdateSequence updates =
            new UpdateSequence(
                    table.shape, table.concurrency, table.schedule, CursorState.FRESH, 0);

    @ParameterizedTest
    @CsvSource({"1, FULL_SWEEP", "2, INCREMENT"})
    void aSweepIsMadeAgainIfAFailureRollsItBack(long confirmed, UpdatePlan.Kind next) {
        runAt(0);
        updates.snapshot(1);
        runAt(23 * HOUR + HOUR / 2);
        assertThat(runAt(24 * HOUR)).isEqualTo(UpdatePlan.Kind.FULL_SWEEP);
        assertThat(runAt(25 * HOUR)).isEqualTo(UpdatePlan.Kind.INCREMENT);
        updates.snapshot(2);
        updates.confirm(confirmed);

        updates.readerLost(0);

        assertThat(new UpdatePlan.Kind[] {runAt(26 * HOUR), runAt(27 * HOUR)})
                .containsExactly(UpdatePlan.Kind.INCREMENT, next);
    }

    @Test
    void aRollingSweepThatIsCutShortIsMadeAgainAndOnlyAWholeOneCountsAsACheck() {
        ReportTable rolling =
                journal(
                        "scan.poll-interval",
                        "1 h",
                        "cursor.prompts",
                        "exclusive",
                        "cursor.initial-offset",
                        "2026-03-01");
        updates = new UpdateSequence(rolling.shape, 1, rolling.schedule, CursorState.FRESH, 0);
        runAt(0);
        now = NOON.plus(Duration.ofDays(1));
        assertThat(List.of(runAt(HOUR), runAt(HOUR)))
                .containsExactly(UpdatePlan.Kind.INCREMENT, UpdatePlan.Kind.BACKFILL);
        assertThat(updates.checkedAt(now)).contains(NOON);

        updates = new UpdateSequence(rolling.shape, 1, rolling.schedule, updates.snapshot(1), HOUR);

        assertThat(List.of(runAt(HOUR), runAt(HOUR), runAt(HOUR)))
                .containsExactly(
                        UpdatePlan.Kind.INCREMENT,
                        UpdatePlan.Kind.BACKFILL,
                        UpdatePlan.Kind.CLOSING);
        assertThat(updates.checkedAt(now)).contains(now);
        assertThat(updates.dueAtMillis()).isEqualTo(2 * HOUR);
    }

    private UpdatePlan.Kind runAt(long millis) {
        Update update = updates.running(now, millis);
        while (update.hasWindow(now)) {
            Window window = update.take();
            update.finish(window, new WindowResult(0, 0, new Range(1, 0), 0));
            updates.windowRead(0, window);
        }
        updates.endUpdate(millis);
        return update.plan.kind;
    }
}
