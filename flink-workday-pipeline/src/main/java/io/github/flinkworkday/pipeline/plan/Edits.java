package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.SweepOptions;
import io.github.flinkworkday.pipeline.state.Definition.Part;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Works out what the edits of a file mean for a table that is loaded already: which of its days
 * must be read again.
 */
final class Edits {
    private final List<String> notices = new ArrayList<>();
    private final PipelineTable table;
    private final StoredState stored;
    private final ReportColumns columns;
    private final ReportTable report;
    private Sweeps sweeps;

    Edits(PipelineTable table, StoredState stored, ReportColumns columns, Sweeps sweeps) {
        this.table = table;
        this.stored = stored;
        this.columns = columns;
        this.report = columns.table();
        this.sweeps = sweeps;
    }

    /** Notes all edits, and gives the progress that the update goes on from. */
    Progress follow(Progress progress, Instant now) {
        if (!stored.isLoadedByPipeline() || table.shape() == Shape.Kind.SNAPSHOT) {
            return progress;
        }
        Optional<String> change =
                new Safeguards(table, stored).change(report, Part.REPORT, Part.FILTER, Part.KEY);
        change.ifPresent(this::sweepEverything);
        List<String> added = PreparedUpdate.newColumns(stored, columns.names());
        if (!added.isEmpty() && !columns.areUnknown()) {
            sweepEverything("The stored rows lack " + String.join(", ", added) + ".");
        }
        SweepOptions options = table.options().sweeps();
        if (!Sweeps.areIn(stored.table().properties()) && options.interval() == null) {
            // A first sweep reads everything anyway. Owed days make it one that can be resumed.
            sweeps = sweeps.owing(options.range(dayOf(Point.of(now))));
        }
        boolean knowsItsStart = progress.firstStart != null || change.isPresent();
        return table.isIncremental() && stored.mark() != null && knowsItsStart
                ? withEarlierStart(progress, now)
                : progress;
    }

    void sweepEverything(String reason) {
        notices.add(
                reason
                        + (SweepPlanner.freezesPartitions(table)
                                ? " Old partitions stay as they were loaded, since deletes.sweep-range is none; --sweep reads them again."
                                : " So a sweep reads everything again."));
        sweeps = sweeps.owing(Days.ALL);
    }

    Sweeps sweeps() {
        return sweeps;
    }

    List<String> notices() {
        return notices;
    }

    private Progress withEarlierStart(Progress progress, Instant now) {
        Progress earlier = Planner.withStartOfFile(report, progress, now);
        Point start = earlier.firstStart;
        Point before = progress.firstStart;
        if (start != null && before != null && !start.equals(before)) {
            notices.add(
                    "The start has moved back from %s to %s, so a sweep reads the gap."
                            .formatted(before, start));
            sweeps = sweeps.owing(Days.of(dayOf(start), dayOf(before) - (before.isDate() ? 1 : 0)));
        }
        return earlier;
    }

    private long dayOf(Point point) {
        return point.toDate(report.shape.zone).toEpochDay();
    }
}
