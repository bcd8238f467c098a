package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;

/**
 * What a table remembers for its sweeps and removals. The names of the properties are a stored
 * format.
 *
 * @param earlier the days before its first start that it holds too, as from a backfill
 * @param keptUntil the last day of which it keeps purged rows
 * @param promised whether its rows come from a release that removed none, or from another program
 * @param hasVersions whether its report has shown several versions of a key
 * @param removedTable the name of the table for its removed rows; empty until one was needed
 */
@Internal
public record Sweeps(
        SweepSchedule schedule,
        Days earlier,
        long keptUntil,
        boolean promised,
        boolean hasVersions,
        String removedTable) {
    private static final long NO_DAY = Days.ALL.first() - 1;
    private static final String SCHEDULE = "workday.sweeps";
    private static final String EARLIER = "workday.earlier-days";
    private static final String KEPT_UNTIL = "workday.kept-until";
    private static final String PROMISED = "workday.rows-promised";
    private static final String HAS_VERSIONS = "workday.has-versions";
    private static final String REMOVED_TABLE = "workday.removed-table";

    /** Whether this release has committed to the table that has these properties. */
    public static boolean areIn(Map<String, String> properties) {
        return properties.containsKey(SCHEDULE);
    }

    static Sweeps from(Map<String, String> properties) {
        return new Sweeps(
                Optional.ofNullable(properties.get(SCHEDULE))
                        .map(SweepSchedule::parse)
                        .orElse(SweepSchedule.NONE),
                Days.parse(properties.getOrDefault(EARLIER, "")),
                Optional.ofNullable(properties.get(KEPT_UNTIL)).map(Long::valueOf).orElse(NO_DAY),
                Boolean.parseBoolean(properties.get(PROMISED)),
                Boolean.parseBoolean(properties.get(HAS_VERSIONS)),
                properties.getOrDefault(REMOVED_TABLE, ""));
    }

    Map<String, String> toProperties() {
        return Map.of(
                SCHEDULE,
                schedule.toString(),
                EARLIER,
                earlier.toString(),
                KEPT_UNTIL,
                String.valueOf(keptUntil),
                PROMISED,
                String.valueOf(promised),
                HAS_VERSIONS,
                String.valueOf(hasVersions),
                REMOVED_TABLE,
                removedTable);
    }

    /** The days that were ever loaded, and all that are yet to come. */
    public Days loaded(@Nullable Point firstStart, ZoneId zone) {
        return firstStart == null
                ? earlier
                : earlier.plus(Days.ALL.from(firstStart.toDate(zone).toEpochDay()));
    }

    /** The days of a table, or the positions of its partitions. */
    public Days daysOf(PipelineTable table, @Nullable Point firstStart) {
        return table.isIncremental()
                ? loaded(firstStart, table.options().zone())
                : Days.ALL.from(0);
    }

    /** The time since which all of them that regular sweeps reach have been read. */
    public Optional<Instant> checkedAt(
            PipelineTable table, @Nullable Point firstStart, Instant now) {
        long today = LocalDate.ofInstant(now, table.options().zone()).toEpochDay();
        return schedule.checkedAt(
                daysOf(table, firstStart).alsoIn(table.options().sweeps().range(today)));
    }

    public Sweeps with(SweepSchedule next) {
        return new Sweeps(next, earlier, keptUntil, promised, hasVersions, removedTable);
    }

    public Sweeps owing(Days days) {
        return with(schedule.owing(days));
    }

    public Sweeps withEarlier(Days days) {
        return new Sweeps(schedule, days, keptUntil, promised, hasVersions, removedTable);
    }

    public Sweeps keepingUntil(long day) {
        return new Sweeps(
                schedule, earlier, Math.max(keptUntil, day), promised, hasVersions, removedTable);
    }

    public Sweeps promising() {
        return new Sweeps(schedule, earlier, keptUntil, true, hasVersions, removedTable);
    }

    /** Once a person has said that absent rows are to go. */
    public Sweeps keepingNone() {
        return new Sweeps(schedule, earlier, NO_DAY, false, hasVersions, removedTable);
    }

    /** After a read in which so many rows lost to another version of their key. */
    public Sweeps withVersions(long superseded) {
        return new Sweeps(schedule, earlier, keptUntil, promised, superseded > 0, removedTable);
    }

    public Sweeps removingTo(String table) {
        return new Sweeps(schedule, earlier, keptUntil, promised, hasVersions, table);
    }
}
