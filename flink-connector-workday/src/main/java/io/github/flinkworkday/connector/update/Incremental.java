package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A report whose prompts take a range. An update goes on from the mark, in windows. */
@Internal
public abstract class Incremental extends Shape {
    private static final long serialVersionUID = 1L;

    /** A start that is the same this much later does not depend on today's date. */
    private static final Duration OVER_A_YEAR = Duration.ofDays(400);

    private static final Duration FAR_FUTURE = Duration.ofDays(100 * 365);

    final Cursor cursor;
    final Timeline timeline;

    Incremental(Prompts prompts, Cursor cursor, boolean keyed) {
        super(prompts, keyed);
        this.cursor = cursor;
        this.timeline = cursor.timeline;
    }

    /** The same shape, for prompts that take times, or for prompts that take dates. */
    public abstract Incremental withPromptsTaking(ChronoUnit unit);

    @Override
    public Cursor cursor() {
        return cursor;
    }

    @Override
    public boolean takesWindows() {
        return cursor.endPrompt != null;
    }

    @Override
    public UpdatePlan next(Progress progress, Instant now, Range limits) {
        Range values = cursor.nextRange(progress, now);
        boolean earliestYet =
                progress.firstStart == null
                        || values.first < timeline.earliest(progress.firstStart);
        Progress before =
                earliestYet
                        ? new Progress(
                                progress.mark, timeline.point(values.first), progress.promptsProved)
                        : progress;
        Range limited = values.intersect(limits);
        // The limits leave nothing of the range, but rows without a cursor value, or past an open
        // end, may still meet them.
        if (limited.isEmpty() && !values.isEmpty()) {
            limited = new Range(values.last, values.last);
        }
        return over(UpdatePlan.Kind.INCREMENT, before, now, limited);
    }

    @Override
    public UpdatePlan sweep(Progress progress, Instant now, @Nullable Duration lookingBack) {
        UpdatePlan.Kind kind =
                lookingBack == null ? UpdatePlan.Kind.FULL_SWEEP : UpdatePlan.Kind.SWEEP;
        return over(kind, progress, now, cursor.sweepRange(progress, now, lookingBack));
    }

    @Override
    public UpdatePlan between(
            UpdatePlan.Kind kind, Progress progress, Instant now, Point from, @Nullable Point to) {
        long last = to == null ? cursor.nextRange(progress, now).last : timeline.latest(to);
        return over(kind, progress, now, new Range(timeline.earliest(from), last));
    }

    @Override
    public UpdatePlan closing(Progress progress, Instant now) {
        long today = timeline.earliest(Point.of(LocalDate.ofInstant(now, zone)));
        long first = Math.min(today, cursor.nextRange(progress, now).last + 1);
        // It moves no mark, so it owes no proof.
        Progress proved =
                new Progress(progress.mark, progress.firstStart, /* promptsProved= */ true);
        return over(UpdatePlan.Kind.CLOSING, proved, now, new Range(first, first));
    }

    @Override
    public Optional<UpdatePlan> historyBefore(UpdatePlan increment) {
        long first = cursor.sweepRange(increment.before, increment.began, null).first;
        Range values = new Range(first, timeline.values(increment.units).first - 1);
        return values.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        over(UpdatePlan.Kind.BACKFILL, increment.before, increment.began, values));
    }

    @Override
    public List<UpdatePlan> backfills(
            Collection<? extends Span> spans, Progress progress, Instant now) {
        List<Range> oldestFirst =
                spans.stream()
                        .flatMap(this::valuesOf)
                        .sorted(Comparator.comparing(range -> range.first))
                        .collect(Collectors.toList());
        Deque<Range> joined = new ArrayDeque<>();
        for (Range range : oldestFirst) {
            boolean touchesLast = !joined.isEmpty() && range.first <= joined.getLast().last + 1;
            joined.addLast(touchesLast ? joined.removeLast().span(range) : range);
        }
        return joined.stream()
                .map(range -> over(UpdatePlan.Kind.BACKFILL, progress, now, range))
                .collect(Collectors.toList());
    }

    @Override
    public UpdatePlan backfillOfAll(
            UpdatePlan increment, Collection<? extends Span> spans, Progress progress) {
        Range history = cursor.sweepRange(increment.before, increment.began, null);
        Range all = spans.stream().flatMap(this::valuesOf).reduce(history, Range::span);
        return over(UpdatePlan.Kind.BACKFILL, progress, increment.began, all);
    }

    @Override
    public WindowRequest request(UpdatePlan plan, Window window) {
        int margin = cursor.asksWider || window.purpose.asksWider() ? 1 : 0;
        boolean closes = plan.kind == UpdatePlan.Kind.CLOSING;
        Range units =
                closes
                        ? new Range(
                                window.units.first,
                                window.units.last + timeline.unitsIn(FAR_FUTURE))
                        : window.units;
        Range askedUnits = new Range(units.first - margin, units.last + margin);
        Range asked = timeline.values(askedUnits);
        Range kept = timeline.values(units);
        boolean emitsRows = !window.purpose.isProbe();
        Map<String, String> sent = prompts.of(plan, window);
        sent.put(cursor.startPrompt, timeline.prompt(askedUnits.first));
        boolean isOpenEnd =
                emitsRows
                        && window.units.last >= plan.units.last
                        && covered(plan).last == Long.MAX_VALUE;
        if (cursor.endPrompt != null && !isOpenEnd) {
            sent.put(cursor.endPrompt, timeline.prompt(askedUnits.last));
        } else {
            asked = new Range(asked.first, Long.MAX_VALUE);
            long last =
                    closes || (plan.kind.findsDeletes() && keyed)
                            ? Long.MAX_VALUE
                            : covered(plan).last;
            kept = emitsRows ? new Range(kept.first, last) : kept;
        }
        // A report that shows undated rows shows them in every window. Without a key to merge them,
        // only the first window keeps them.
        boolean isFirst =
                window.purpose == Window.Purpose.ROWS && window.units.first == plan.units.first;
        boolean keepsUndated = keyed || isFirst;
        if (cursor.undatedPrompt != null && (isFirst || window.purpose == Window.Purpose.CLOSING)) {
            sent.put(cursor.undatedPrompt, "");
        }
        String label = timeline.describe(units) + prompts.qualifier(window);
        return new WindowRequest(
                label,
                sent,
                window.partition,
                asked,
                kept,
                closes ? Range.NONE : loaded(plan),
                keepsUndated,
                emitsRows);
    }

    @Override
    public Range covered(UpdatePlan plan) {
        if (plan.isEmpty()) {
            return plan.units;
        }
        Range values = timeline.values(plan.units);
        return cursor.isOpenEnded(plan) && plan.kind != UpdatePlan.Kind.BACKFILL
                ? new Range(values.first, Long.MAX_VALUE)
                : values;
    }

    @Override
    public long lastAwaited(UpdatePlan plan) {
        Point tomorrow = Point.of(LocalDate.ofInstant(plan.began, zone).plusDays(1));
        return Math.max(timeline.latest(tomorrow), covered(next(plan.before, plan.began)).last);
    }

    @Override
    public boolean covers(UpdatePlan plan, Span span) {
        return valuesOf(span).allMatch(covered(plan)::includes);
    }

    @Override
    public boolean coversHistory(UpdatePlan plan, Progress progress, Instant now) {
        return covered(plan).includes(cursor.sweepRange(progress, now, null));
    }

    @Override
    public Optional<Point> startOf(UpdatePlan plan) {
        return Optional.of(timeline.point(timeline.values(plan.units).first));
    }

    @Override
    public Optional<Point> endOf(UpdatePlan plan) {
        return Optional.of(timeline.point(timeline.values(plan.units).last));
    }

    @Override
    public boolean hasRollingStart(@Nullable Point initialOffset, Instant now) {
        Progress first = new Progress(initialOffset, null, /* promptsProved= */ false);
        return cursor.nextRange(first, now).first
                != cursor.nextRange(first, now.plus(OVER_A_YEAR)).first;
    }

    @Override
    public String describe(UpdatePlan plan) {
        return plan.isEmpty()
                ? "nothing (the start is after the end)"
                : timeline.describe(plan.units);
    }

    @Override
    public Map<String, String> sharedPrompts(Progress progress, Instant now) {
        return prompts.render(now, cursor.offset(progress));
    }

    @Nullable
    @Override
    Point markAfter(UpdatePlan plan, ReadWindows read, long firstUnread) {
        Point mark = plan.before.mark;
        long greatest = greatestRead(plan, read, firstUnread);
        long limit =
                Math.min(timeline.earliest(Point.of(plan.began)), timeline.values(plan.units).last);
        long reached = Math.min(greatest, limit);
        boolean advances =
                greatest != Range.NO_VALUE && (mark == null || reached > timeline.earliest(mark));
        return advances ? timeline.point(reached) : mark;
    }

    /** The greatest cursor value that was read before a unit, or {@link Range#NO_VALUE}. */
    abstract long greatestRead(UpdatePlan plan, ReadWindows read, long firstUnread);

    /** The cursor values whose rows an update loads. */
    abstract Range loaded(UpdatePlan plan);

    private UpdatePlan over(UpdatePlan.Kind kind, Progress progress, Instant now, Range values) {
        Range units =
                values.isEmpty()
                        ? Range.NONE
                        : new Range(timeline.unitOf(values.first), timeline.unitOf(values.last));
        // A sweep or backfill gives current_offset() no value, or a prompt that uses it would hide
        // the rows before the mark.
        Progress offset = kind == UpdatePlan.Kind.INCREMENT ? progress : Progress.NONE;
        return new UpdatePlan(
                kind, now, progress, units, sharedPrompts(offset, now), prompts.partitions(now));
    }

    private Stream<Range> valuesOf(Span span) {
        Point first = span.first();
        Point last = span.last();
        return first == null || last == null
                ? Stream.empty()
                : Stream.of(new Range(timeline.earliest(first), timeline.latest(last)));
    }
}
