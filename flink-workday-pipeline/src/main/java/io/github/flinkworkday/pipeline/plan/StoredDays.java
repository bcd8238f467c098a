package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/**
 * An incremental table's history in days, which is how sweeps count, whatever its cursor's type.
 *
 * @param basis gives the time, the progress and the split values of every read
 */
@Internal
public record StoredDays(Shape shape, UpdatePlan basis, Sweeps sweeps) {
    private static final int MOST_ADOPTED_VALUES = 5000;
    private static final int MOST_ADOPTED_RUNS = 8;

    public long today() {
        return dayOf(Point.of(basis.began));
    }

    public long dayOf(Point point) {
        return point.toDate(shape.zone).toEpochDay();
    }

    /** All that were ever loaded, up to where a regular update ends. */
    public Days loaded() {
        return sweeps.loaded(basis.before.firstStart, shape.zone).upTo(dayOf(end()));
    }

    /** Those of which a plan reads a part or all. */
    public Days of(UpdatePlan plan) {
        return plan.isEmpty()
                ? Days.NONE
                : Days.of(
                        dayOf(shape.startOf(plan).orElseThrow()),
                        dayOf(shape.endOf(plan).orElseThrow()));
    }

    /** Those of which it leaves nothing unread that a regular update would load. */
    public Days wholeOf(UpdatePlan plan) {
        Days days = of(plan).alsoIn(from(plan));
        Point last = shape.endOf(plan).orElseThrow();
        return isBefore(last, endOf(dayOf(last))) && isBefore(last, end())
                ? days.upTo(dayOf(last) - 1)
                : days;
    }

    public Days of(List<UpdatePlan> plans) {
        return plans.stream().map(this::of).reduce(Days.NONE, Days::plus);
    }

    /** Those from which on an increment leaves nothing unread. */
    public Days from(UpdatePlan increment) {
        if (increment.isEmpty()) {
            return Days.ALL.from(dayOf(end()) + 1);
        }
        Point start = shape.startOf(increment).orElseThrow();
        boolean wholeDay = !isBefore(startOf(dayOf(start)), start);
        return Days.ALL.from(dayOf(start) + (wholeDay ? 0 : 1));
    }

    /**
     * A read for each run of days, oldest first. None begins before the first start on its day, or
     * ends after a regular update.
     */
    public List<UpdatePlan> reads(Days days) {
        return days.runs().stream().map(this::read).toList();
    }

    /** A read of a run of days, whether or not they were ever loaded. */
    public UpdatePlan probe(Days run) {
        return between(point(run.first()), point(run.last()));
    }

    public UpdatePlan closing() {
        return shape.closing(basis.before, basis.began).withPartitions(basis.partitions);
    }

    /** The least cursor value of a day. */
    public Point startOf(long day) {
        return shape.hasTimestampCursor() ? Point.of(point(day).toInstant(shape.zone)) : point(day);
    }

    /** The greatest one. */
    public Point endOf(long day) {
        return shape.hasTimestampCursor()
                ? Point.of(point(day + 1).toInstant(shape.zone).minusMillis(1))
                : point(day);
    }

    /** Earlier releases kept no note of backfills, so the stored rows must tell of them. */
    public static Sweeps adopting(
            Sweeps sweeps, StoredState stored, ReportColumns columns, OpenTable open) {
        Shape shape = columns.table().shape;
        Optional<String> column =
                shape.cursorColumn()
                        .map(columns.names()::storedNameOf)
                        .filter(stored.table().loadedColumns()::containsKey);
        if (column.isEmpty()
                || !stored.isLoadedByPipeline()
                || Sweeps.areIn(stored.table().properties())) {
            return sweeps;
        }
        List<List<Object>> values = open.distinct(List.of(column.get()), MOST_ADOPTED_VALUES);
        Days days =
                Days.of(
                        values.stream()
                                .map(row -> row.get(0))
                                .filter(
                                        value ->
                                                value instanceof LocalDate
                                                        || value instanceof Instant)
                                .map(
                                        value ->
                                                StoredState.pointOf(value, shape.zone)
                                                        .toDate(shape.zone)
                                                        .toEpochDay())
                                .toList());
        Days stillUnknown =
                values.size() == MOST_ADOPTED_VALUES && !days.isEmpty()
                        ? Days.ALL.from(days.last())
                        : Days.NONE;
        Days regular = sweeps.loaded(stored.properties().firstStart(), shape.zone);
        return sweeps.withEarlier(days.plus(stillUnknown).minus(regular).inRuns(MOST_ADOPTED_RUNS));
    }

    private UpdatePlan read(Days run) {
        Point first = basis.before.firstStart;
        boolean startsMidway =
                first != null
                        && dayOf(first) == run.first()
                        && !sweeps.earlier().contains(run.first());
        return between(
                first != null && startsMidway ? first : point(run.first()),
                run.last() == dayOf(end()) ? end() : point(run.last()));
    }

    private UpdatePlan between(Point from, Point to) {
        return shape.between(UpdatePlan.Kind.BACKFILL, basis.before, basis.began, from, to)
                .withPartitions(basis.partitions);
    }

    private Point end() {
        return shape.endOf(
                        shape.between(
                                UpdatePlan.Kind.BACKFILL,
                                basis.before,
                                basis.began,
                                point(Days.ALL.first()),
                                null))
                .orElseThrow();
    }

    private boolean isBefore(Point one, Point other) {
        return one.toInstant(shape.zone).isBefore(other.toInstant(shape.zone));
    }

    private static Point point(long day) {
        return Point.of(LocalDate.ofEpochDay(day));
    }
}
