package io.github.flinkworkday.pipeline.commit;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.plan.Scopes;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Definition;
import io.github.flinkworkday.pipeline.state.Definition.Part;
import io.github.flinkworkday.pipeline.state.Remembered;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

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
            "A changed Workday permission or report filter looks just like this: check what the integration user may see. If the rows are really gone, run again with --allow-deletes.";

    private final Prepared update;
    private final RunSettings settings;
    private final StoredState stored;

    public Commits(Prepared update) {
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
        if (update.table().options().softDeletes()) {
            merge.softDeletes();
        }
        update.table().options().changesRetention().ifPresent(merge::trackChanges);
        if (amendsSince != null) {
            merge.amendVersionsSince(amendsSince);
        }
        if (settings.fullRefresh()) {
            // Merging under other hashes would leave the old values in soft-deleted rows.
            merge.refresh(
                    changed(report, Part.HASHING) ? Merge.Refresh.REBUILD : Merge.Refresh.FULL);
        } else if (slice.kind.findsDeletes()) {
            merge.deleteMissing(Scopes.coveredBy(slice, report));
        }
        if (report.rules.cursor == null) {
            return merge.build();
        }
        merge.storeInOrderOf(List.of(report.rules.cursor.column()));
        if (report.layout.isOrderedByCursor()) {
            merge.replacing(Merge.Replaces.NOT_NEWER)
                    .correctWithin(Scopes.coveredBy(slice, report));
        } else {
            merge.replacing(Merge.Replaces.NOT_NEWER_OR_FAILS);
        }
        if (settings.period().isBounded()) {
            merge.replaceOnlyWithin(Scopes.notAfter(slice, report));
        }
        return merge.build();
    }

    /**
     * @param unfinishedSince the time of the update's first commit, unless this is its last
     */
    public Bookmark bookmark(
            ReportTable report,
            UpdatePlan slice,
            Progress reached,
            @Nullable Instant unfinishedSince) {
        Cursor cursor = report.rules.cursor;
        Remembered before = stored.remembered();
        String catalog = update.table().report().destination().catalog();
        boolean sweeps =
                cursor != null
                        && !settings.period().isBounded()
                        && (slice.kind.findsDeletes()
                                || settings.fullRefresh()
                                || !stored.exists());
        Map<String, String> properties =
                new Remembered(
                                Definition.of(update.table(), report),
                                catalog.isEmpty() ? before.catalog() : catalog,
                                reached.firstStart,
                                reached.promptsProved,
                                update.columns().unlisted(),
                                sweeps ? slice.began : before.sweptAt(),
                                unfinishedSince)
                        .toProperties();
        boolean startsOver = settings.fullRefresh() || stored.table().is(Trait.WAS_EMPTIED);
        if (cursor == null) {
            return new Bookmark(update.name(), null, List.of(), startsOver, properties);
        }
        Range values = cursor.timeline.values(slice.ticks);
        Advance advance =
                new Advance(
                        Dataflow.DEFAULT,
                        Scopes.valueOf(cursor, values.first),
                        Scopes.valueOf(cursor, values.last),
                        StoredState.valueOf(reached.mark));
        return new Bookmark(
                update.name(),
                report.layout.type.getTypeAt(report.layout.type.getFieldIndex(cursor.column())),
                List.of(advance),
                startsOver,
                properties);
    }

    private DeleteGuard guard(ReportTable report) {
        if (settings.allowDeletes()) {
            return DeleteGuard.NONE;
        }
        // Other rows are to be expected of a refresh under a new definition, but not none at all.
        return settings.fullRefresh() && report.maxDeleteShare < 1 && changed(report, Part.values())
                ? DeleteGuard.againstEmptying(GUARD_ADVICE)
                : DeleteGuard.of(report.maxDeleteShare, GUARD_ADVICE);
    }

    private boolean changed(ReportTable report, Part... parts) {
        return new Safeguards(update.table(), stored).change(report, parts).isPresent();
    }
}
