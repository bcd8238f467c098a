package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One sweep of a polling table, which is one update or several in a row.
 *
 * <p>A <i>rolling</i> sweep reads the day's share of a {@link SweepSchedule} and the increment's
 * range. The source can't know whether a key is absent, so it always looks for moved rows too: each
 * run of days is read a month wider on both sides, and a closing request comes last.
 *
 * <p>A <i>whole</i> sweep is one update of all that {@code deletes.sweep-range} allows. It serves a
 * fixed interval, and a report that can't be cut by date.
 */
final class Sweep {
    private final Shape shape;
    private final Timeline timeline;
    private final SweepOptions options;
    private final SweepProgress before;
    private final Instant began;

    /** The cursor values that were ever loaded, and those of them that may be swept unasked. */
    private final Range loaded;

    private final Range allowed;
    private final boolean rolls;
    private final SweepSchedule.Share share;
    private final Days judged;
    private final Days read;
    private final Deque<Days> runs;

    private long firstUpdate = Long.MAX_VALUE;
    private long oldestRemaining = Long.MAX_VALUE;
    private long rows;

    Sweep(Shape shape, SweepOptions options, SweepProgress before, Progress progress, Instant now) {
        this.shape = shape;
        this.timeline = shape.cursor().timeline;
        this.options = options;
        this.before = before;
        this.began = now;
        this.loaded = shape.cursor().sweepRange(progress, now, null);
        this.allowed = shape.cursor().sweepRange(progress, now, options.range);
        this.rolls = rolls(shape, options, progress);
        SweepSchedule schedule = before.scheduleOrNone();
        long today = dayOf(Point.of(now));
        long incrementStart = dayOf(timeline.point(shape.cursor().nextRange(progress, now).first));
        this.share =
                rolls
                        ? schedule.share(
                                daysOf(allowed).upTo(today), incrementStart, today, before.rows)
                        : schedule.only(daysOf(allowed).plus(schedule.owed()), today);
        this.judged = share.days.plus(daysOf(allowed).from(incrementStart)).alsoIn(daysOf(loaded));
        this.read =
                rolls ? judged.widened(SweepSchedule.CLOSING_DAYS).alsoIn(daysOf(loaded)) : judged;
        this.runs = new ArrayDeque<>(read.runs());
    }

    /** Whether one is to follow the increment that has just ended, whatever any interval says. */
    static boolean isDue(
            Shape shape,
            SweepOptions options,
            SweepProgress sweeps,
            Progress progress,
            long today) {
        SweepSchedule schedule = sweeps.scheduleOrNone();
        if (!schedule.owed().isEmpty()) {
            return true;
        }
        if (rolls(shape, options, progress)) {
            return !schedule.hasSweptOn(today);
        }
        return options.interval == null && schedule.isWholeDue(today, sweeps.rows);
    }

    Days allowedDays() {
        return daysOf(allowed);
    }

    boolean readsAll() {
        return allowedDays().minus(read).isEmpty();
    }

    UpdatePlan nextPlan(Progress progress) {
        if (!rolls) {
            boolean rewoundFurther =
                    !judged.isEmpty() && judged.first() < dayOf(timeline.point(allowed.first));
            return rewoundFurther
                    ? shape.between(
                            UpdatePlan.Kind.SWEEP,
                            progress,
                            began,
                            timeline.point(valuesOf(judged).first),
                            null)
                    : shape.sweep(progress, began, options.range);
        }
        if (runs.isEmpty()) {
            UpdatePlan closing = shape.closing(progress, began);
            return closing.part(0, closing.length(), progress);
        }
        Range values = valuesOf(runs.remove());
        return shape.between(
                UpdatePlan.Kind.BACKFILL,
                progress,
                began,
                timeline.point(values.first),
                timeline.point(values.last));
    }

    /** Takes each of its updates once that is complete, and gives the scope after the last. */
    Optional<SweepScope> ended(Update update) {
        firstUpdate = Math.min(firstUpdate, update.number);
        for (Point bound : update.boundsRead()) {
            oldestRemaining = Math.min(oldestRemaining, timeline.latest(dateOf(dayOf(bound))));
        }
        if (update.plan.kind == UpdatePlan.Kind.CLOSING) {
            List<Range> covered =
                    judged.runs().stream().map(this::valuesOf).collect(Collectors.toList());
            boolean coversUndated = options.range == null && !read.isEmpty();
            return Optional.of(
                    new SweepScope(firstUpdate, covered, coversUndated, List.of(), purges()));
        }
        rows += update.rowsRead();
        return rolls ? Optional.empty() : Optional.of(SweepScope.of(update, shape, purges()));
    }

    SweepProgress progressAt(long endMillis) {
        long today = dayOf(Point.of(began));
        long daysRead = Math.max(1, read.upTo(today).count());
        long estimate = rows * Math.max(1, daysOf(allowed).upTo(today).count()) / daysRead;
        return new SweepProgress(
                endMillis,
                before.scheduleOrNone().afterReading(judged, began).after(share),
                estimate,
                before.promised);
    }

    /** Until the prompts are proved, a report has shown next to no rows, and is swept whole. */
    private static boolean rolls(Shape shape, SweepOptions options, Progress progress) {
        return options.interval == null
                && shape.kind() == Shape.Kind.BY_COLUMN
                && shape.takesWindows()
                && !new PromptProof(shape, progress.promptsProved).isOwed();
    }

    /** A rewind reaches before the allowed range, where rows that may have been purged stay. */
    private SweepScope.Purges purges() {
        long firstRemovable = oldestRemaining < allowed.first ? oldestRemaining + 1 : allowed.first;
        boolean anyMayBePurged = before.promised || shape.kind() == Shape.Kind.BY_HIDDEN_CURSOR;
        long startOfThatDay = timeline.earliest(dateOf(dayOf(timeline.point(firstRemovable))));
        return new SweepScope.Purges(
                options.purged,
                options.range == null ? Long.MIN_VALUE : startOfThatDay,
                anyMayBePurged,
                oldestRemaining);
    }

    private Days daysOf(Range values) {
        return values.isEmpty()
                ? Days.NONE
                : Days.of(dayOf(timeline.point(values.first)), dayOf(timeline.point(values.last)));
    }

    /** Whole units, as they are asked for and stored. */
    private Range valuesOf(Days run) {
        Range days =
                new Range(
                        timeline.earliest(dateOf(run.first())),
                        timeline.latest(dateOf(run.last())));
        return days.intersect(
                timeline.values(
                        new Range(timeline.unitOf(loaded.first), timeline.unitOf(loaded.last))));
    }

    private long dayOf(Point point) {
        return point.toDate(shape.zone).toEpochDay();
    }

    private static Point dateOf(long day) {
        return Point.of(LocalDate.ofEpochDay(day));
    }
}
