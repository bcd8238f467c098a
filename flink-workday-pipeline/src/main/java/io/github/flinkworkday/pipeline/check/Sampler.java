package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.batch.PlannedUpdate;
import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the few requests of {@code check}, each with all checks of an update. */
final class Sampler {
    private static final int FIRST_DAYS = 31;
    private static final int WIDENING = 12;

    private final Budget.Share share;
    private final ReportColumns columns;
    private final Progress progress;
    private final Instant now;

    /** All values of a split prompt, but of partitions only the first and the last. */
    private final List<List<String>> partitions;

    /** With the columns that were known when the latest sample began. */
    private ReportTable table;

    @Nullable private UpdateStatus latest;

    Sampler(Budget.Share share, PreparedUpdate update) {
        this.share = share;
        this.columns = update.columns();
        this.table = columns.table();
        this.progress = update.plan().before;
        this.now = update.plan().began;
        List<List<String>> listed = update.listed();
        this.partitions =
                table.shape.kind() == Shape.Kind.PARTITIONED
                        ? Stream.of(listed.get(0), listed.get(listed.size() - 1))
                                .distinct()
                                .toList()
                        : listed;
    }

    /** The last month, or as much more as it takes to find a row; of a snapshot, everything. */
    Sample recent() {
        table = columns.table();
        Shape shape = table.shape;
        UpdatePlan all = shape.sweep(progress, now, null);
        if (!shape.isIncremental() || all.isEmpty()) {
            return read(all);
        }
        Instant start = shape.startOf(all).orElseThrow().toInstant(shape.zone);
        Instant end = shape.endOf(all).orElseThrow().toInstant(shape.zone);
        LocalDate lastPast = LocalDate.ofInstant(Collections.min(List.of(end, now)), shape.zone);
        for (long days = FIRST_DAYS; ; days *= WIDENING) {
            Instant back = lastPast.minusDays(days).atStartOfDay(shape.zone).toInstant();
            Sample sample = between(Point.of(Collections.max(List.of(start, back))), Point.of(end));
            if (hasRows(sample) || !back.isAfter(start)) {
                return sample;
            }
        }
    }

    /** Asks with one cursor value as both start and end. */
    Sample at(Point value) {
        return between(value, value);
    }

    Sample between(Point first, Point last) {
        return read(table.shape.between(UpdatePlan.Kind.BACKFILL, progress, now, first, last));
    }

    Sample of(List<String> partition) {
        return read(table.shape.next(progress, now), List.of(partition));
    }

    /** The partitions of {@link #recent}. */
    List<List<String>> partitions() {
        return partitions;
    }

    /** The rows that all samples so far have set aside. */
    List<BadRow> badRows() {
        return latest == null ? List.of() : latest.badRows;
    }

    private Sample read(UpdatePlan plan) {
        return read(plan, partitions);
    }

    /** A range that is too large or too slow is no fault, since an update would halve it too. */
    private Sample read(UpdatePlan plan, List<List<String>> chosen) {
        boolean canHalve = table.shape.takesWindows() && plan.length() > 1;
        Sample sample = new Sample(table.layout.type, table.layout.key);
        Optional<UpdateStatus> status =
                PlannedUpdate.sample(
                        table.through(share.gate),
                        plan.withPartitions(chosen),
                        canHalve,
                        sample::add,
                        latest);
        if (status.isEmpty()) {
            return readAHalf(plan);
        }
        latest = status.get();
        sample.end(latest);
        return sample;
    }

    private Sample readAHalf(UpdatePlan plan) {
        long half = plan.length() / 2;
        Sample later = read(plan.part(half, plan.length() - half, plan.before));
        return hasRows(later) ? later : read(plan.part(0, half, plan.before));
    }

    /** Rows without a cursor value come with every range, and so don't count. */
    private boolean hasRows(Sample sample) {
        return table.shape.cursorColumn().isEmpty()
                ? sample.rows() > 0
                : !sample.bounds().isEmpty();
    }
}
