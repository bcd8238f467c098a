package io.github.flinkworkday.pipeline.commit;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.pipeline.columns.Types;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Definition;
import io.github.flinkworkday.pipeline.state.Definition.Part;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredProperties;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Says in a destination's terms what each commit of an update does: which version wins, which rows
 * are gone, and how far the table then is.
 */
@Internal
public final class Commits {
    private static final String GUARD_ADVICE =
            "A changed Workday permission or report filter looks just like this: check what the integration user may see. If they are really gone, run again with --allow-deletes.";

    private final PreparedUpdate update;
    private final RunSettings settings;
    private final StoredState stored;

    public Commits(PreparedUpdate update) {
        this.update = update;
        this.settings = update.settings();
        this.stored = update.stored();
    }

    /**
     * @param amendsSince the time of the update's first commit, if this is a later one
     */
    public Merge merge(StagedColumns staged, UpdatePlan slice, @Nullable Instant amendsSince) {
        ReportTable report = staged.report();
        Merge.Builder merge = staged.merge().guard(guard(report));
        Scopes scopes = new Scopes(staged, slice);
        Shape shape = report.shape;
        staged.names().renames().forEach(merge::rename);

        if (amendsSince != null) {
            merge.amendVersionsSince(amendsSince);
        }
        if (settings.fullRefresh()) {
            // Merging under other hashes would leave the old values in soft-deleted rows.
            merge.refresh(
                    changed(report, Part.HASHING) ? Merge.Refresh.REBUILD : Merge.Refresh.FULL);
        } else if (slice.kind.findsDeletes() || report.layout.key.isEmpty()) {
            merge.deleteMissing(scopes.covered());
        }
        if (shape.winner() == Shape.Winner.LAST_READ) {
            return merge.build();
        }

        if (shape.winner() == Shape.Winner.LATEST_BY_CURSOR) {
            merge.replacing(Merge.Replaces.NOT_NEWER);
            // Only a read of all split values shows that a key's later version is gone.
            if (slice.partitions.size() == update.listed().size()) {
                merge.correctWithin(scopes.covered());
            }
        } else {
            merge.replacing(Merge.Replaces.NOT_NEWER_OR_FAILS);
        }
        if (settings.period().isBounded()) {
            merge.replaceOnlyWithin(scopes.notAfter());
        }
        return merge.build();
    }

    /**
     * @param unfinishedSince the time of the update's first commit, unless this is its last
     */
    public Bookmark bookmark(
            StagedColumns staged,
            UpdatePlan slice,
            Progress reached,
            Coverage coverage,
            @Nullable Instant unfinishedSince) {
        ReportTable report = staged.report();
        Shape shape = report.shape;
        StoredProperties before = stored.properties();
        String catalog = update.table().report().destination().catalog();
        boolean sweeps =
                shape.isIncremental()
                        && !settings.period().isBounded()
                        && (slice.kind.findsDeletes()
                                || settings.fullRefresh()
                                || !stored.exists());
        Map<String, String> properties =
                new StoredProperties(
                                Definition.of(update.table(), report),
                                catalog.isEmpty() ? before.catalog() : catalog,
                                shape.firstStartAfter(slice, reached),
                                reached.promptsProved,
                                update.columns().unlisted(),
                                sweeps ? slice.began : before.sweptAt(),
                                unfinishedSince,
                                staged.names().fieldsByColumn(),
                                coverage)
                        .toProperties();
        boolean startsOver = settings.fullRefresh() || stored.startsOver();
        if (!shape.isIncremental()) {
            return new Bookmark(update.name(), null, List.of(), startsOver, properties);
        }
        Advance advance =
                new Advance(
                        Dataflow.DEFAULT,
                        StoredState.valueOf(shape.startOf(slice).orElseThrow()),
                        StoredState.valueOf(shape.endOf(slice).orElseThrow()),
                        StoredState.valueOf(reached.mark));
        LogicalType ofPrompts =
                shape.hasTimestampCursor() ? new LocalZonedTimestampType(3) : new DateType();
        LogicalType cursorType =
                shape.cursorColumn().map(Types.fieldsOf(report.layout.type)::get).orElse(ofPrompts);
        return new Bookmark(
                settings.nameOf(update.table(), slice),
                cursorType,
                List.of(advance),
                startsOver,
                properties);
    }

    /** What the table covers once this slice is committed. */
    public Coverage covering(Coverage before, UpdatePlan slice) {
        if (update.table().shape() == Shape.Kind.PARTITIONED) {
            return before.with(slice.partitions);
        }
        return update.tracksSplitValues() && slice.kind == UpdatePlan.Kind.INCREMENT
                ? before.withOnly(slice.partitions)
                : before;
    }

    private DeleteGuard guard(ReportTable report) {
        if (settings.allowDeletes()) {
            return DeleteGuard.NONE;
        }
        // Under a new definition a refresh may replace any share of the rows, but must leave some.
        return settings.fullRefresh() && report.maxDeleteShare < 1 && changed(report, Part.values())
                ? DeleteGuard.againstEmptying(GUARD_ADVICE)
                : DeleteGuard.of(report.maxDeleteShare, GUARD_ADVICE).andColumns();
    }

    private boolean changed(ReportTable report, Part... parts) {
        return new Safeguards(update.table(), stored).change(report, parts).isPresent();
    }
}
