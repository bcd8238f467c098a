package io.github.flinkworkday.connector.update;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;

class SweepScheduleTest {
    private static final long FIRST_NIGHT = 20_000;
    private static final long MANY_ROWS = 50_000_000;

    @ParameterizedTest
    @ValueSource(ints = {1, 7})
    void noDayWaitsLongerThanTheBoundAndTheScheduleKnowsTheLongestWait(int daysBetweenRuns) {
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            long first = FIRST_NIGHT - random.nextInt(seed % 2 == 0 ? 150 : 2000);
            Days backfill = Days.of(first - 400, first - 400 + random.nextInt(200));
            long rows = 10_001 + random.nextInt(seed % 3 == 0 ? 50_000 : 50_000_000);
            Map<Long, Long> lastRead = new HashMap<>();
            SweepSchedule schedule = SweepSchedule.afterReadingAll(FIRST_NIGHT, at(FIRST_NIGHT));
            long mark = FIRST_NIGHT;
            for (long today = FIRST_NIGHT + daysBetweenRuns;
                    today < FIRST_NIGHT + 150;
                    today += daysBetweenRuns) {
                Days loaded = Days.of(first, today).plus(backfill);
                SweepSchedule.Share share = schedule.share(loaded, mark, today, rows);
                Days read = share.days.plus(Days.of(mark, today));
                schedule =
                        SweepSchedule.parse(
                                schedule.afterReading(read, at(today)).after(share).toString());
                long oldestRead = today;
                for (long day : each(loaded)) {
                    long before = lastRead.getOrDefault(day, Math.max(day, FIRST_NIGHT));
                    long allowed = day >= mark - 14 ? daysBetweenRuns : day >= today - 90 ? 7 : 35;
                    if (today - before > allowed) {
                        throw new AssertionError(
                                String.format(
                                        "Seed %s: day %s waited %s days on %s",
                                        seed, day, today - before, today));
                    }
                    lastRead.put(day, read.contains(day) ? today : before);
                    oldestRead = Math.min(oldestRead, lastRead.get(day));
                }
                assertThat(schedule.checkedAt(loaded)).contains(at(oldestRead));
                mark = random.nextInt(4) == 0 ? mark : today;
            }
        }
    }

    @Test
    void aNightOfFiveYearsIsATwentiethInThreeRanges() {
        SweepSchedule schedule = SweepSchedule.afterReadingAll(FIRST_NIGHT, at(FIRST_NIGHT));
        for (long today = FIRST_NIGHT + 1; today < FIRST_NIGHT + 60; today++) {
            Days loaded = Days.of(FIRST_NIGHT - 1826, today);
            SweepSchedule.Share share = schedule.share(loaded, today - 1, today, MANY_ROWS);
            assertThat(share.days.count()).isBetween(14L, loaded.count() / 20);
            assertThat(share.days.runs()).hasSizeLessThanOrEqualTo(3);
            schedule = schedule.after(share);
            assertThat(schedule.share(loaded, today, today, MANY_ROWS).days.isEmpty()).isTrue();
        }
    }

    @Test
    void aShareIsWorthTenThousandRowsAndMakesUpForMissedDays() {
        SweepSchedule schedule = SweepSchedule.afterReadingAll(1000, at(1000));
        Days loaded = Days.of(1, 1000);
        assertThat(schedule.share(loaded, 1000, 1001, 10_000).days).isEqualTo(Days.of(1, 999));
        assertThat(schedule.share(loaded, 1000, 1001, 20_000).days.count()).isBetween(500L, 550L);
        assertThat(schedule.share(loaded, 1000, 1030, MANY_ROWS).days).isEqualTo(Days.of(1, 999));
    }

    @Test
    void owedDaysAreDueAtOnceUntilTheyAreRead() {
        SweepSchedule schedule =
                SweepSchedule.afterReadingAll(1000, at(1000)).owing(Days.of(1, 500));
        SweepSchedule resumed = schedule.afterReading(Days.of(301, 500), at(1000));
        assertThat(resumed.share(Days.of(1, 1000), 1000, 1000, MANY_ROWS).days)
                .isEqualTo(Days.of(1, 300));
    }

    @Test
    void partitionsGoRoundIn28DaysAndTheLastThreeDaily() {
        SweepSchedule schedule = SweepSchedule.afterReadingAll(0, at(0));
        Days all = Days.of(0, 199);
        Days read = Days.NONE;
        for (long today = 1; today <= 28; today++) {
            SweepSchedule.Share share = schedule.shareOfPartitions(all, today);
            assertThat(share.days.from(197).count()).isEqualTo(3);
            assertThat(share.days.count()).isLessThanOrEqualTo(12);
            read = read.plus(share.days);
            schedule = schedule.after(share);
        }
        assertThat(read).isEqualTo(all);
    }

    @Test
    void onlyARowThatIsNoLaterThanTheOldestMayHaveBeenPurged() {
        PurgeRule unanswered = new PurgeRule(PurgeRule.Fate.ASK, 5, /* promised= */ false);
        assertThat(Stream.of(4, 10, 11).map(day -> unanswered.of(day, 10)))
                .containsExactly(PurgeRule.Fate.KEEP, PurgeRule.Fate.ASK, PurgeRule.Fate.REMOVE);
        assertThat(new PurgeRule(PurgeRule.Fate.ASK, 5, /* promised= */ true).of(11, 10))
                .isEqualTo(PurgeRule.Fate.ASK);
    }

    private static long[] each(Days days) {
        return LongStream.rangeClosed(days.first(), days.last()).filter(days::contains).toArray();
    }

    private static Instant at(long day) {
        return Instant.ofEpochSecond(day * 86_400 + 1);
    }
}
