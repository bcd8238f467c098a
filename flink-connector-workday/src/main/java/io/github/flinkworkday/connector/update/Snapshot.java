package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;

/** A report without a cursor. Each update reads all of it, whichever range is asked for. */
@Internal
public class Snapshot extends Shape {
    private static final long serialVersionUID = 1L;
    private static final Range ONE_UNIT = new Range(0, 0);

    public Snapshot(Prompts prompts, boolean keyed) {
        super(prompts, keyed);
    }

    @Override
    public Kind kind() {
        return Kind.SNAPSHOT;
    }

    @Override
    public UpdatePlan next(Progress progress, Instant now, Range limits) {
        return new UpdatePlan(
                UpdatePlan.Kind.SNAPSHOT,
                now,
                progress,
                ONE_UNIT,
                sharedPrompts(progress, now),
                prompts.partitions(now));
    }

    @Override
    public UpdatePlan sweep(Progress progress, Instant now, @Nullable Duration lookingBack) {
        return next(progress, now);
    }

    @Override
    public UpdatePlan between(
            UpdatePlan.Kind kind, Progress progress, Instant now, Point from, @Nullable Point to) {
        return next(progress, now);
    }

    @Override
    public UpdatePlan backfillOfAll(
            UpdatePlan increment, Collection<? extends Span> spans, Progress progress) {
        return next(progress, increment.began);
    }

    @Override
    public WindowRequest request(UpdatePlan plan, Window window) {
        return new WindowRequest(
                subject() + prompts.qualifier(window),
                prompts.of(plan, window),
                window.partition,
                Range.ALL,
                Range.ALL,
                Range.ALL,
                /* keepsUndated= */ true,
                !window.purpose.isProbe());
    }

    @Override
    public Range covered(UpdatePlan plan) {
        return Range.ALL;
    }

    @Override
    public <T> T speaksFor(UpdatePlan plan, StoredRows<T> rows) {
        return rows.all();
    }

    @Override
    public String describe(UpdatePlan plan) {
        return subject();
    }

    @Override
    public Map<String, String> sharedPrompts(Progress progress, Instant now) {
        return prompts.render(now, null);
    }

    /** What one request reads, for people. */
    String subject() {
        return "the whole report";
    }
}
