package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.Timeline;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.StoredState;

import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Cuts a long update into slices of about a year, oldest first, that are committed one by one. */
final class RangeSlices implements Slices {
    private static final int DAYS = 366;

    private final UpdatePlan whole;
    private final long unitsPerSlice;

    /** Few rows are dated after today, so the slice that reaches it takes all the rest. */
    private final long lastPastUnit;

    private long next;
    private long length;
    private long lastLength;

    private RangeSlices(UpdatePlan whole, long unitsPerSlice, long firstLength, long lastPastUnit) {
        this.whole = whole;
        this.unitsPerSlice = unitsPerSlice;
        this.lastPastUnit = lastPastUnit;
        this.next = whole.units.first;
        this.length = firstLength;
    }

    /** An update is cut only where several commits leave the same table as one would. */
    static Slices of(Prepared update, OpenTable open) {
        UpdatePlan whole = update.plan();
        PipelineTable table = update.table();
        ReportTable report = update.columns().table();
        Cursor cursor = report.rules.cursor;
        // If row_filter rejects a key's version in a later slice, the version from an earlier slice
        // would stay in a history or as a soft-deleted row, or could win wrongly.
        boolean rejectionsShow =
                table.report().table().rowFilter() != null
                        && (table.report().table().history()
                                || table.options().softDeletes()
                                || !report.layout.isOrderedByCursor());
        if (whole.kind != UpdatePlan.Kind.INCREMENT
                || update.settings().fullRefresh()
                || cursor == null
                || cursor.endPrompt == null
                || rejectionsShow) {
            return uncut(whole);
        }
        return yearly(
                whole,
                cursor.timeline,
                unitOf(cursor.timeline.earliest(Point.of(whole.began)), report, whole),
                () ->
                        Optional.ofNullable(report.layout.cursor)
                                .map(update.columns().names()::storedNameOf)
                                .flatMap(open::greatest)
                                .map(
                                        greatest ->
                                                cursor.timeline.earliest(
                                                        StoredState.pointOf(
                                                                greatest, cursor.timeline.zone)))
                                .map(value -> unitOf(value, report, whole))
                                .orElse(whole.units.first));
    }

    private static long unitOf(long value, ReportTable report, UpdatePlan whole) {
        Range values = new Range(value, value);
        return UpdatePlan.over(report.rules, whole.kind, whole.before, whole.began, values)
                .units
                .last;
    }

    private static RangeSlices uncut(UpdatePlan whole) {
        return new RangeSlices(whole, whole.units.length(), whole.units.length(), whole.units.last);
    }

    /**
     * @param lastStoredUnit that of the table's greatest cursor value. The first slice reaches that
     *     far, since only a commit that covers a stored row's date can see that it was corrected.
     */
    private static RangeSlices yearly(
            UpdatePlan whole, Timeline timeline, long today, LongSupplier lastStoredUnit) {
        long year = DAYS * (timeline.momentPrompts ? Duration.ofDays(1).toSeconds() : 1);
        long lastPast = Math.min(today, whole.units.last);
        return lastPast - whole.units.first < year
                ? uncut(whole)
                : new RangeSlices(
                        whole,
                        year,
                        Math.max(year, lastStoredUnit.getAsLong() - whole.units.first + 1),
                        lastPast);
    }

    @Override
    public boolean hasNext() {
        return next <= whole.units.last;
    }

    @Override
    public UpdatePlan next(Progress progress) {
        long left = whole.units.last - next + 1;
        // A short rest is not worth a job of its own.
        lastLength = lastPastUnit - next + 1 - length < unitsPerSlice / 4 ? left : length;
        Range units = new Range(next, next + lastLength - 1);
        next += lastLength;
        return whole.withUnits(units, progress);
    }

    /** Slices grow over empty years, where there is nothing to lose and each costs requests. */
    @Override
    public void read(long rows) {
        length = rows == 0 ? 2 * lastLength : unitsPerSlice;
    }

    @Override
    public double share(double ofSlice) {
        return (next - whole.units.first - lastLength * (1 - Math.min(1, ofSlice)))
                / whole.units.length();
    }
}
