package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.StoredState;

import java.time.Duration;

/**
 * Cuts a long update into slices of about a year, oldest first, that are committed one by one. All
 * lengths are in units.
 */
final class RangeSlices implements Slices {
    private static final Duration YEAR = Duration.ofDays(366);

    private final UpdatePlan whole;
    private final long usualLength;

    /** Few rows are dated after today, so the slice that reaches it takes all the rest. */
    private final long untilToday;

    private long taken;
    private long length;
    private long lastLength;

    private RangeSlices(UpdatePlan whole, long usualLength, long firstLength, long untilToday) {
        this.whole = whole;
        this.usualLength = usualLength;
        this.untilToday = untilToday;
        this.length = firstLength;
    }

    static Slices of(PreparedUpdate update, OpenTable open) {
        UpdatePlan whole = update.plan();
        Shape shape = update.shape();
        Slices uncut = new RangeSlices(whole, whole.length(), whole.length(), whole.length());
        if (!mayBeCut(update)) {
            return uncut;
        }
        long year = shape.cursor().unitsIn(YEAR);
        long untilToday =
                Math.min(shape.cursor().unitsUpTo(Point.of(whole.began), whole), whole.length());
        if (untilToday <= year) {
            return uncut;
        }
        // Only a commit that covers a stored row's date can see that it was corrected, so the first
        // slice reaches the latest of them.
        long untilLatestStored =
                shape.cursorColumn()
                        .map(update.columns().names()::storedNameOf)
                        .flatMap(open::greatest)
                        .map(
                                latest ->
                                        shape.cursor()
                                                .unitsUpTo(
                                                        StoredState.pointOf(latest, shape.zone),
                                                        whole))
                        .orElse(0L);
        return new RangeSlices(whole, year, Math.max(year, untilLatestStored), untilToday);
    }

    /** An update is cut only where several commits leave the same table as one would. */
    private static boolean mayBeCut(PreparedUpdate update) {
        PipelineTable table = update.table();
        // If row_filter rejects a key's version in a later slice, the version from an earlier slice
        // would stay in a history or as a soft-deleted row, or could win wrongly.
        boolean rejectionsShow =
                table.report().table().rowFilter() != null
                        && (table.report().table().history()
                                || table.options().softDeletes()
                                || update.shape().winner() != Shape.Winner.LATEST_BY_CURSOR);
        return update.plan().kind == UpdatePlan.Kind.INCREMENT
                && !update.settings().fullRefresh()
                && update.shape().takesWindows()
                && !rejectionsShow;
    }

    @Override
    public boolean hasNext() {
        return taken < whole.length();
    }

    @Override
    public UpdatePlan next(Progress progress) {
        // A short rest is not worth a job of its own.
        boolean restIsShort = untilToday - taken - length < usualLength / 4;
        lastLength = restIsShort ? whole.length() - taken : length;
        UpdatePlan slice = whole.part(taken, lastLength, progress);
        taken += lastLength;
        return slice;
    }

    /** Slices grow over empty years, where there is nothing to lose and each costs requests. */
    @Override
    public void read(long rows) {
        length = rows == 0 ? 2 * lastLength : usualLength;
    }

    @Override
    public double share(double ofSlice) {
        return (taken - lastLength * (1 - Math.min(1, ofSlice))) / whole.length();
    }
}
