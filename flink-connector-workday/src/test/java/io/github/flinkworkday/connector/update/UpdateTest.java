package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.expression.Point;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static io.github.flinkworkday.connector.testing.Tables.journal;
import static org.assertj.core.api.Assertions.assertThat;

class UpdateTest {
    private static final Instant NOON = Instant.parse("2026-03-10T19:00:00Z");

    private final List<String> asked = new ArrayList<>();
    private final List<Long> kept = new ArrayList<>();

    @Test
    void theNextUpdateStartsAtTheGreatestValueRead() {
        Shape shape = journal().shape;

        Progress first = run(shape, Progress.NONE, NOON, "2026-03-02", "2026-03-08");
        run(shape, first, NOON);

        assertThat(first.mark).hasToString("2026-03-08");
        assertThat(asked).containsExactly("2026-03-08..2026-03-10");
    }

    @Test
    void aLookbackReachesBackButNotBeforeTheFirstStart() {
        Shape shape = journal("cursor.lookback", "3 d").shape;

        assertThat(run(shape, at("03-09"), NOON, "2026-03-07")).isEqualTo(at("03-09"));
        assertThat(asked).containsExactly("2026-03-06..2026-03-10");
        run(shape, at("03-02"), NOON);
        assertThat(asked).containsExactly("2026-03-01..2026-03-10");
    }

    @Test
    void aFutureRowIsLoadedButTheMarkStopsAtToday() {
        Progress after =
                run(
                        journal("cursor.end", "2026-12-31").shape,
                        Progress.NONE,
                        NOON,
                        "2026-03-09",
                        "2026-11-30");

        assertThat(kept).hasSize(2);
        assertThat(after.mark).hasToString("2026-03-10");
    }

    @Test
    void anEmptyFirstUpdateMakesUpNoMark() {
        assertThat(run(journal().shape, Progress.NONE, NOON))
                .isEqualTo(new Progress(null, Point.of(day("03-01")), false));
    }

    @Test
    void aRollingStartIsPulledBackOverAnOutage() {
        Shape shape = journal("cursor.start", "current_date() - INTERVAL 3 DAY").shape;

        run(shape, at("03-09"), NOON);
        assertThat(asked).containsExactly("2026-03-07..2026-03-10");
        run(shape, at("03-02"), NOON);
        assertThat(asked).containsExactly("2026-03-02..2026-03-10");
        run(shape, new Progress(null, Point.of(day("03-04")), false), NOON);
        assertThat(asked).containsExactly("2026-03-04..2026-03-10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Asia/Tokyo"})
    void todayIsTheTenantsWhateverTheZoneOfTheJvm(String zone) {
        TimeZone before = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        try {
            Progress after =
                    run(
                            journal("cursor.start", "2026-01-13").shape,
                            Progress.NONE,
                            Instant.parse("2026-01-16T07:45:00Z"),
                            "2026-01-15-08:00");
            assertThat(asked).startsWith("2026-01-13..2026-01-15");
            assertThat(after.mark).hasToString("2026-01-15");
        } finally {
            TimeZone.setDefault(before);
        }
    }

    @Test
    void theMarkWaitsForEarlierWindowsAndForTheProof() {
        Shape shape = journal("scan.window-size", "3 d").shape;
        Update update =
                new Update(1, shape, new WindowSizer(shape, 4), shape.next(Progress.NONE, NOON));
        Window first = take(update);
        Window second = take(update);
        Window third = take(update);

        update.finish(third, rowsOn("03-08"));
        update.finish(first, rowsOn("03-02"));
        assertThat(update.progress().mark).isNull();
        update.finish(take(update), rowsOn("03-08"));
        assertThat(update.progress().mark).hasToString("2026-03-02");
        update.finish(second, new WindowResult(0, 0, new Range(1, 0), 0));
        assertThat(update.progress().mark).hasToString("2026-03-08");
        assertThat(update.isComplete(NOON)).isTrue();
    }

    @Test
    void windowsReadBeforeTheProofAreNotResumed() {
        ReportTable table = journal();
        UpdateSequence updates =
                new UpdateSequence(
                        table.shape, table.concurrency, table.schedule, CursorState.FRESH, 0);
        Update update = updates.running(NOON, 0);

        update.finish(take(update), rowsOn("03-03"));
        assertThat(updates.snapshot(1).unfinished).isNull();
        update.finish(take(update), rowsOn("03-03"));
        assertThat(updates.snapshot(2).unfinished.read).hasSize(2);
    }

    @Test
    void aLeftoverRewindDoesNotCutAFreshLoadShort() {
        ReportTable table = journal("cursor.rewind-to", "2026-03-08");
        UpdateSequence updates =
                new UpdateSequence(
                        table.shape, table.concurrency, table.schedule, CursorState.FRESH, 0);

        assertThat(table.shape.describe(updates.running(NOON, 0).plan))
                .isEqualTo("2026-03-01 to 2026-03-10");
        assertThat(UpdateSequence.rewinds(table.schedule, updates.snapshot(1))).isFalse();
    }

    @Test
    void automaticWindowsStartSmallAndWidenOverEmptyYears() {
        String[] lastYear =
                day("03-10")
                        .minusDays(364)
                        .datesUntil(day("03-11"))
                        .map(LocalDate::toString)
                        .toArray(String[]::new);

        run(journal("cursor.start", "2016-03-10").shape, Progress.NONE, NOON, lastYear);

        assertThat(asked)
                .startsWith("2016-03-10..2016-03-16", "2016-03-17..2016-04-16")
                .hasSizeLessThan(120 / 3);
        assertThat(kept).hasSize(365).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"2026-03-08, 23", "2026-11-01, 25"})
    void hourlyWindowsCoverADayOnWhichTheClocksChange(LocalDate day, int hours) {
        Shape shape =
                journal(
                                "cursor.column",
                                "Changed",
                                "cursor.start",
                                day.toString(),
                                "cursor.end",
                                day.toString(),
                                "scan.window-size",
                                "1 h")
                        .shape;
        Instant midnight = day.atStartOfDay(shape.zone).toInstant();
        String[] halfHours =
                IntStream.rangeClosed(-1, 2 * hours)
                        .mapToObj(i -> midnight.plusSeconds(1800L * i).toString())
                        .toArray(String[]::new);

        Progress after = run(shape, Progress.NONE, midnight.plus(Duration.ofDays(2)), halfHours);

        assertThat(asked).hasSize(hours);
        assertThat(kept).hasSize(2 * hours).doesNotHaveDuplicates();
        assertThat(after.mark).hasToString(halfHours[2 * hours]);
    }

    @Test
    void aTimestampCursorWithDatePromptsAsksFromTheMarksDay() {
        Shape shape = journal("cursor.column", "Changed", "cursor.prompt-type", "date").shape;

        Progress first = run(shape, Progress.NONE, NOON, "2026-03-08T23:59:59.999-07:00");
        run(shape, first, NOON);

        assertThat(first.mark).hasToString("2026-03-09T06:59:59.999Z");
        assertThat(asked).containsExactly("2026-03-08..2026-03-10");
    }

    @Test
    void aSweepEndsWithTheDaysToWhichAnEditCanHaveMovedARow() {
        Shape shape = journal().shape;

        Progress after =
                run(
                        shape,
                        shape.sweep(at("03-04"), NOON, Duration.ofDays(5)),
                        NOON.plus(Duration.ofDays(1)),
                        "2026-03-09");

        assertThat(asked).containsExactly("2026-03-05..2026-03-10", "2026-03-10..2026-03-12");
        assertThat(after).isEqualTo(at("03-04"));
    }

    @Test
    void aBackfillLeavesTheMarkAlone() {
        Shape shape = journal().shape;

        assertThat(
                        run(
                                shape,
                                shape.between(
                                        UpdatePlan.Kind.BACKFILL,
                                        at("03-04"),
                                        NOON,
                                        Point.of(day("03-01")),
                                        Point.of(day("03-09"))),
                                NOON,
                                "2026-03-09"))
                .isEqualTo(at("03-04"));
        assertThat(kept).hasSize(1);
    }

    @Test
    void onlyAnIncrementSendsTheMarkInAnotherPrompt() {
        Shape shape =
                journal("prompt.Since", "{coalesce(current_offset(), date('2026-01-01'))}").shape;
        Progress progress = at("03-09");

        assertThat(
                        List.of(
                                shape.next(progress, NOON),
                                shape.sweep(progress, NOON, null),
                                shape.between(
                                        UpdatePlan.Kind.BACKFILL,
                                        progress,
                                        NOON,
                                        Point.of(day("03-01")),
                                        Point.of(day("03-09")))))
                .extracting(plan -> plan.prompts.get("Since"))
                .containsExactly("2026-03-09", "2026-01-01", "2026-01-01");
    }

    @Test
    void windowsWidenAgainAfterAnOutageButNotAfterARefusalForSize() {
        for (boolean certain : List.of(false, true)) {
            WindowSizer sizer = new WindowSizer(journal().shape, 4);
            sizer.refused(new Range(1, 7), certain);
            for (int i = 0; i < 20; i++) {
                sizer.read(new Range(1, sizer.width()), 1000 * sizer.width());
            }
            assertThat(sizer.width()).isEqualTo(certain ? 3 : 100);
        }
    }

    private static Progress at(String mark) {
        return new Progress(Point.of(day(mark)), Point.of(day("03-01")), true);
    }

    private static WindowResult rowsOn(String date) {
        return new WindowResult(1, 0, new Range(day(date).toEpochDay(), day(date).toEpochDay()), 0);
    }

    private static Window take(Update update) {
        assertThat(update.hasWindow(NOON)).isTrue();
        return update.take();
    }

    private Progress run(Shape shape, Progress before, Instant now, String... rows) {
        return run(shape, shape.next(before, now), now, rows);
    }

    private Progress run(Shape shape, UpdatePlan plan, Instant now, String... rows) {
        asked.clear();
        kept.clear();
        Update update = new Update(1, shape, new WindowSizer(shape, 4), plan);
        while (update.hasWindow(now)) {
            Window window = update.take();
            WindowRequest request = shape.request(plan, window);
            asked.add(request.prompts.get("From") + ".." + request.prompts.get("To"));
            List<Long> values =
                    Arrays.stream(rows)
                            .map(
                                    row ->
                                            shape.cursor()
                                                    .timeline
                                                    .earliest(Point.parse(row, shape.zone)))
                            .filter(request.kept::contains)
                            .sorted()
                            .toList();
            kept.addAll(request.emitsRows ? values : List.of());
            update.finish(
                    window,
                    new WindowResult(
                            values.size(),
                            0,
                            values.isEmpty()
                                    ? new Range(1, 0)
                                    : new Range(values.get(0), values.get(values.size() - 1)),
                            0));
        }
        return update.progress();
    }
}
