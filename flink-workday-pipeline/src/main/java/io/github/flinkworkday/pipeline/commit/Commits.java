package io.github.flinkworkday.pipeline.commit;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.columns.Types;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Definition;
import io.github.flinkworkday.pipeline.state.Definition.Part;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredProperties;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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

    /** The merge of a plan whose rows are not read yet, for a rehearsal. */
    public Merge merge(StagedColumns staged, UpdatePlan plan) {
        Scope covered = new Scopes(staged, plan).covered();
        boolean replaces =
                plan.kind.findsDeletes()
                        || update.isSweep()
                        || staged.report().layout.key.isEmpty();
        return merge(
                staged, plan, new Removal(replaces ? covered : null, null, covered, null), null);
    }

    /**
     * @param amendsSince the time of the update's first commit, if this is a later one
     */
    public Merge merge(
            StagedColumns staged,
            UpdatePlan slice,
            Removal removal,
            @Nullable Instant amendsSince) {
        ReportTable report = staged.report();
        Merge.Builder merge = staged.merge().guard(guard(report));
        staged.names().renames().forEach(merge::rename);
        Optional.ofNullable(amendsSince).ifPresent(merge::amendVersionsSince);
        Optional.ofNullable(removal.missing()).ifPresent(merge::deleteMissing);
        Optional.ofNullable(removal.spared()).ifPresent(merge::spare);
        Optional.ofNullable(removal.archive()).ifPresent(merge::keepRemovedIn);
        if (settings.fullRefresh()) {
            merge.refresh(rebuilds(report) ? Merge.Refresh.REBUILD : Merge.Refresh.FULL);
        }
        Shape.Winner winner = report.shape.winner();
        if (winner == Shape.Winner.LAST_READ) {
            return merge.build();
        }
        merge.replacing(
                winner == Shape.Winner.LATEST_BY_CURSOR
                        ? Merge.Replaces.NOT_NEWER
                        : Merge.Replaces.NOT_NEWER_OR_FAILS);
        Optional.ofNullable(removal.seen()).ifPresent(merge::correctWithin);
        if (settings.period().isBounded() && !settings.sweep()) {
            merge.replaceOnlyWithin(new Scopes(staged, slice).notAfter());
        }
        return merge.build();
    }

    /** Merging under other hashes would leave the old values in the rows that stay. */
    public boolean rebuilds(ReportTable report) {
        return settings.fullRefresh() && changed(report, Part.HASHING);
    }

    /** Whether stored rows can be told by the staged rows' key. */
    public boolean matchesByKey(ReportTable report) {
        List<String> key =
                report.layout.key.stream().map(update.columns().names()::storedNameOf).toList();
        boolean isStored = stored.table().loadedColumns().keySet().containsAll(key);
        boolean isReshaped =
                settings.fullRefresh()
                        && (!isStored
                                || changed(report, Part.KEY, Part.HASHING)
                                || update.columns().areRetyped());
        return !key.isEmpty() && !isReshaped;
    }

    /**
     * @param unfinishedSince the time of the update's first commit, unless this is its last
     */
    public Bookmark bookmark(
            StagedColumns staged,
            UpdatePlan slice,
            Progress reached,
            Coverage coverage,
            Sweeps sweeps,
            @Nullable Instant unfinishedSince) {
        ReportTable report = staged.report();
        Shape shape = report.shape;
        StoredProperties before = stored.properties();
        String catalog = update.table().report().destination().catalog();
        boolean hasSwept =
                shape.isIncremental()
                        && !settings.period().isBounded()
                        && ((update.isSweep() && sweeps.schedule().owed().isEmpty())
                                || settings.fullRefresh()
                                || !stored.exists());
        Map<String, String> properties =
                new StoredProperties(
                                Definition.of(update.table(), report),
                                catalog.isEmpty() ? before.catalog() : catalog,
                                shape.firstStartAfter(slice, reached),
                                reached.promptsProved,
                                update.columns().unlisted(),
                                hasSwept ? slice.began : before.sweptAt(),
                                unfinishedSince,
                                staged.names().fieldsByColumn(),
                                coverage,
                                sweeps)
                        .toProperties();
        properties.putAll(update.columns().inheritedErasures());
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
                update.nameOf(slice), cursorType, List.of(advance), startsOver, properties);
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
                : DeleteGuard.of(report.maxDeleteShare, GUARD_ADVICE)
                        .andColumns()
                        .coveringAtLeast(
                                report.shape.isIncremental() || update.isSweep()
                                        ? SweepSchedule.LEAST_ROWS
                                        : 0);
    }

    private boolean changed(ReportTable report, Part... parts) {
        return new Safeguards(update.table(), stored).change(report, parts).isPresent();
    }
}
