package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.Timeline;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.Window;
import io.github.flinkworkday.connector.update.WindowResult;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.read.InterruptibleInspector;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the few requests of {@code check}, each with all checks of an update. */
final class Sampler {
    private static final int FIRST_DAYS = 31;
    private static final int WIDENING = 12;

    private final InterruptibleInspector inspector;
    private final ReportColumns columns;
    private final Progress progress;
    private final Instant now;

    /** All values of a split prompt, but of partitions only the first and the last. */
    private final List<List<String>> partitions;

    /** With the columns that were known when the latest sample began. */
    private ReportTable table;

    Sampler(InterruptibleInspector inspector, Prepared update) {
        this.inspector = inspector;
        this.columns = update.columns();
        this.table = columns.table();
        this.progress = update.plan().before;
        this.now = update.plan().began;
        List<List<String>> listed = update.listed();
        this.partitions =
                table.rules.isPartitioned()
                        ? Stream.of(listed.get(0), listed.get(listed.size() - 1))
                                .distinct()
                                .toList()
                        : listed;
    }

    /** The last month, or as much more as it takes to find a row; of a snapshot, everything. */
    Sample recent() {
        table = columns.table();
        Cursor cursor = table.rules.cursor;
        if (cursor == null) {
            return read(UpdatePlan.next(table.rules, progress, now, Range.ALL));
        }
        Timeline timeline = cursor.timeline;
        Range all = cursor.sweepRange(progress, now, null);
        long lastPast = Math.min(all.last, timeline.earliest(Point.of(now)));
        LocalDate end = timeline.point(lastPast).toDate(timeline.zone);
        for (long days = FIRST_DAYS; ; days *= WIDENING) {
            long first = Math.max(all.first, timeline.earliest(Point.of(end.minusDays(days))));
            Sample sample = read(planOver(new Range(first, all.last)));
            if (hasRows(sample) || first == all.first) {
                return sample;
            }
        }
    }

    /** Asks with one cursor value as both start and end. */
    Sample at(long value) {
        return over(new Range(value, value));
    }

    Sample over(Range values) {
        return read(planOver(values));
    }

    Sample of(List<String> partition) {
        return read(UpdatePlan.next(table.rules, progress, now, Range.ALL), List.of(partition));
    }

    private Sample read(UpdatePlan plan) {
        return read(plan, partitions);
    }

    /** A range that is too large or too slow is no fault, since an update would halve it too. */
    private Sample read(UpdatePlan plan, List<List<String>> chosen) {
        Cursor cursor = table.rules.cursor;
        boolean canHalve = cursor != null && cursor.endPrompt != null && plan.units.length() > 1;
        Sample sample = new Sample(table.layout.type, table.layout.key);
        for (List<String> partition : plan.units.isEmpty() ? List.<List<String>>of() : chosen) {
            Window window = new Window(Window.Purpose.ROWS, plan.units, partition);
            Optional<WindowResult> result =
                    inspector.read(
                            table,
                            plan.request(table.rules, window),
                            canHalve,
                            sample::add,
                            sample.fields());
            if (result.isEmpty()) {
                return readAHalf(plan);
            }
            sample.cover(partition, result.get());
        }
        return sample;
    }

    private Sample readAHalf(UpdatePlan plan) {
        long middle = plan.units.first + plan.units.length() / 2;
        Sample later = read(partOf(plan, middle, plan.units.last));
        return hasRows(later) ? later : read(partOf(plan, plan.units.first, middle - 1));
    }

    /** Rows without a cursor value come with every range, and so don't count. */
    private boolean hasRows(Sample sample) {
        return table.layout.cursor == null ? sample.rows() > 0 : !sample.values().isEmpty();
    }

    private UpdatePlan planOver(Range values) {
        return UpdatePlan.over(table.rules, UpdatePlan.Kind.BACKFILL, progress, now, values);
    }

    private static UpdatePlan partOf(UpdatePlan plan, long firstUnit, long lastUnit) {
        return plan.withUnits(new Range(firstUnit, lastUnit), plan.before);
    }
}
