package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.incremental.commit.Commit;
import io.github.flinkworkday.incremental.commit.DeleteGuard;
import io.github.flinkworkday.incremental.log.Advance;
import io.github.flinkworkday.incremental.log.Dataflow;

/** The connector's rules and the options of {@code run}, said in a commit's terms. */
record CommitRules(Feed feed, RunSettings settings, StoredState stored, ReportTable table) {
    private static final String GUARD_ADVICE =
            "A changed Workday permission or report filter looks just like this: check what the integration user may see."
                    + " If the rows are really gone, run again with --allow-deletes.";

    /** Tells the commit which version wins, which rows are gone, and how far the table now is. */
    Commit applyTo(Commit commit, UpdatePlan plan, Progress progress) {
        commit.origin(settings.nameOf(plan));
        if (feed.options.softDeletes()) {
            commit.softDeletes();
        }
        if (settings.fullRefresh() && stored.hashingChanged(feed, table)) {
            // Merging would leave the old values in soft-deleted rows.
            commit.rebuild();
        } else if (settings.fullRefresh()) {
            commit.fullRefresh();
        }
        if (plan.kind.findsDeletes() || settings.fullRefresh()) {
            commit.deleteMissing(Scopes.coveredBy(plan, table), guard());
        } else {
            commit.guardDeletes(guard());
        }
        Cursor cursor = table.rules.cursor;
        if (cursor == null) {
            return commit;
        }
        commit.keepNewerRows();
        if (table.layout.isOrderedByCursor()) {
            commit.correctWithin(Scopes.coveredBy(plan, table));
        } else if (!table.layout.key.isEmpty()) {
            commit.refuseLostSequence();
        }
        if (settings.period().isBounded()) {
            commit.replaceOnlyWithin(Scopes.notAfter(plan, table));
        } else if (plan.kind.findsDeletes() || settings.fullRefresh() || stored.table() == null) {
            commit.property(StoredState.SWEPT_AT, plan.began.toString());
        }
        Range values = cursor.timeline.values(plan.ticks);
        return commit.cursorType(
                        table.layout.type.getTypeAt(table.layout.type.getFieldIndex(cursor.column)))
                .progress(
                        new Advance(
                                Dataflow.DEFAULT,
                                Scopes.valueOf(cursor, values.first),
                                Scopes.valueOf(cursor, values.last),
                                StoredState.valueOf(progress.mark)));
    }

    private DeleteGuard guard() {
        if (settings.allowDeletes()) {
            return DeleteGuard.NONE;
        }
        // Other rows are to be expected of a refresh under a new definition, but not none at all.
        return settings.fullRefresh() && stored.changedDefinition(feed, table).isPresent()
                ? DeleteGuard.againstEmptying(GUARD_ADVICE)
                : DeleteGuard.of(table.maxDeleteShare, GUARD_ADVICE);
    }
}
