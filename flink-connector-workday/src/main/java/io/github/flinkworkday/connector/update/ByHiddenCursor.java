package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.temporal.ChronoUnit;

/**
 * A report whose prompts filter a field that it does not show. Nothing tells which stored rows lie
 * in a range, so it needs a key, and only a sweep of all finds deletes.
 */
@Internal
public final class ByHiddenCursor extends Incremental {
    private static final long serialVersionUID = 1L;

    public ByHiddenCursor(Prompts prompts, Cursor cursor) {
        super(prompts, cursor, /* keyed= */ true);
    }

    @Override
    public Kind kind() {
        return Kind.BY_HIDDEN_CURSOR;
    }

    @Override
    public Incremental withPromptsTaking(ChronoUnit unit) {
        return new ByHiddenCursor(
                prompts, cursor.on(new Timeline(zone, unit.isTimeBased(), unit.isTimeBased())));
    }

    @Override
    public <T> T speaksFor(UpdatePlan plan, StoredRows<T> rows) {
        return plan.coversUndated() ? rows.all() : rows.none();
    }

    /** A sweep of all deletes whatever it lacks, so it must reach back to every backfill. */
    @Nullable
    @Override
    public Point firstStartAfter(UpdatePlan plan, Progress reached) {
        long start = timeline.values(plan.units).first;
        boolean earliestYet =
                reached.firstStart == null || start < timeline.earliest(reached.firstStart);
        return earliestYet && !plan.isEmpty() ? timeline.point(start) : reached.firstStart;
    }

    @Override
    long greatestRead(UpdatePlan plan, ReadWindows read, long firstUnread) {
        Range whole = new Range(plan.units.first, firstUnread - 1);
        return whole.isEmpty() ? Range.NO_VALUE : timeline.values(whole).last;
    }

    /** The row of a later update replaces the stored one, whatever range that was read in. */
    @Override
    Range loaded(UpdatePlan plan) {
        return Range.ALL;
    }
}
