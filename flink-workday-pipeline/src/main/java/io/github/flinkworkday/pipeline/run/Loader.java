package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Feature;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.absent.Tallies;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.commit.Commits;
import io.github.flinkworkday.pipeline.commit.Removal;
import io.github.flinkworkday.pipeline.commit.Scopes;
import io.github.flinkworkday.pipeline.commit.StagedColumns;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.CatchUp;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.plan.PromptWitnesses;
import io.github.flinkworkday.pipeline.plan.Slices;
import io.github.flinkworkday.pipeline.plan.Sweep;
import io.github.flinkworkday.pipeline.read.Batch;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Rejects;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;

import static java.util.Objects.requireNonNullElseGet;

/** Reads a prepared update slice by slice, and commits the rows of each with its bookmark. */
final class Loader {
    private static final long ROWS_IN_ONE_REQUEST = 2 * SweepSchedule.LEAST_ROWS;

    private final PreparedUpdate update;
    private final TableWriter writer;
    private final Host host;
    private final Tally tally;
    private final ColumnNotices notices;
    private final ReportReader reader;
    private final Commits commits;
    private final Removals removals;
    private final RejectTracker rejects;
    private final PromptWitnesses witnesses;
    private final String name;

    private StoredState stored;
    private Progress reached;
    private Coverage coverage;
    private long windows;
    private boolean hasCommitted;

    /** Why rows were not removed. It ends the update once all else is committed. */
    @Nullable private RuntimeException objection;

    /** When the first slice of an increment was committed, until its last one is. */
    @Nullable private Instant firstCommit;

    Loader(
            PreparedUpdate update,
            TableWriter writer,
            Host host,
            Budget.Share share,
            Tally tally,
            ColumnNotices notices,
            String runId) {
        this.update = update;
        this.writer = writer;
        this.host = host;
        this.tally = tally;
        this.notices = notices;
        this.reader = new ReportReader(update.table(), update.columns(), host, share);
        this.commits = new Commits(update);
        this.removals = new Removals(update, reader, runId, host.clock().instant());
        this.rejects = new RejectTracker(update);
        this.stored = update.stored();
        this.witnesses = new PromptWitnesses(update.shape(), update.listed(), update.coverage());
        this.name = update.table().name();
        this.reached = update.plan().before;
        this.coverage = update.coverage();
        this.firstCommit =
                update.settings().fullRefresh()
                        ? null
                        : update.stored().properties().unfinishedSince();
    }

    void load() {
        ReportColumns columns = update.columns();
        UpdatePlan whole = update.plan();
        tally.readsWith(reader);
        host.listener().notice(name, "Reading " + update.describe() + ".");
        if (columns.areUnknown() && !whole.isEmpty()) {
            reader.survey(whole);
        }
        if (columns.isEmpty() && update.stored().exists()) {
            throw ExplainedException.needsAPerson(
                    "No row of the report has a column to load. Nothing was changed. Check what the integration user may see, and exclude_columns; to give the table up, drop it.");
        } else if (columns.isEmpty()) {
            host.listener().warning(name, "No row has a column to load, so there is no table yet.");
            return;
        }
        try {
            rehearse();
            loadSlices();
        } catch (IncrementalLoadException e) {
            // Remedies are for the file, which has the report's names.
            throw e.getColumn() == null || e.getRemedy() == Remedy.RENAME_STORED_COLUMN
                    ? e
                    : e.withColumn(columns.names().fieldOf(e.getColumn()));
        } finally {
            if (hasCommitted
                    && (update.table().options().mostBadRows() > 0
                            || !update.stored().properties().coverage().rejects().isEmpty())) {
                Rejects.show(update.table(), coverage.setAside(), host.listener());
            }
        }
        if (tally.superseded() > 0) {
            host.listener()
                    .notice(
                            name,
                            Wording.superseded(tally.superseded(), columns.table().layout.key)
                                    + ", and not in the table.");
        }

        Rejects.summary(update.table(), coverage.setAside())
                .ifPresent(warning -> host.listener().warning(name, warning));
        if (objection != null) {
            throw objection;
        }
    }

    private void rehearse() {
        UpdatePlan whole = update.plan();
        StagedColumns staged = StagedColumns.of(update.table(), update.columns(), whole);
        Feature.require(
                update.table().destination().features(),
                update.table().tableName(),
                staged.definition());
        // The rehearsal of a refresh looks at stored values, which it would not find under new
        // names.
        if (!update.settings().fullRefresh() || staged.names().renames().isEmpty()) {
            writer.rehearse(
                    staged.type(),
                    commits.merge(staged, update.shortPlan()),
                    commits.bookmark(staged, whole, reached, coverage, update.sweeps(), null),
                    List.of());
        }
    }

    private void loadSlices() {
        Sweep sweep = update.sweep();
        if (sweep != null && update.table().isIncremental()) {
            reader.takeAtOnce(
                    update.days().loaded().count()
                            * ROWS_IN_ONE_REQUEST
                            / Math.max(1, sweep.storedRows()));
        }
        if (sweep != null && update.table().shape() == Shape.Kind.BY_COLUMN) {
            loadSweep(sweep);
            return;
        }
        Slices slices = Slices.of(update, writer, host.clock());
        CatchUp catchUp = new CatchUp(update);
        catchUp.ofNewValues().ifPresent(plan -> backfill(plan, "split.values-from has new values"));
        while (slices.hasNext()) {
            UpdatePlan slice = slices.next(reached);
            List<UpdatePlan> plans = new ArrayList<>(List.of(slice));
            if (update.settings().fullRefresh() && update.table().shape() == Shape.Kind.BY_COLUMN) {
                plans.addAll(
                        update.days()
                                .reads(
                                        update.days()
                                                .loaded()
                                                .alsoIn(update.sweeps().earlier())
                                                .minus(update.days().of(slice))));
            }
            slices.read(loadSlice(plans, slices.hasNext() ? null : update.plan(), slices::share));
            if (slices.hasNext()) {
                host.listener().notice(name, "Committed " + update.shape().describe(slice) + ".");
            }
        }
        catchUp.ofRejects(coverage, reached)
                .forEach(plan -> backfill(plan, "Rows that were set aside may be mended"));
        catchUp.ofMissingRejects(rejects.missing(), reached)
                .ifPresent(plan -> backfill(plan, "Rows that were set aside may have moved"));
    }

    private void backfill(UpdatePlan plan, String reason) {
        host.listener()
                .notice(
                        name,
                        "%s, so %s is read too.".formatted(reason, update.shape().describe(plan)));
        loadSlice(List.of(plan), plan, share -> share);
    }

    private void loadSweep(Sweep sweep) {
        List<Days> pieces = sweep.commits(update.shape());
        for (int i = 0; i < pieces.size(); i++) {
            int done = i;
            boolean isLast = i == pieces.size() - 1;
            loadSlice(
                    update.days().reads(pieces.get(i)),
                    isLast ? update.plan() : null,
                    share -> (done + share) / pieces.size());
        }
    }

    /**
     * Reads and commits one slice, and returns how many rows its first plan had.
     *
     * @param completed the plan of which this is the last slice; null if more follow
     */
    private long loadSlice(
            List<UpdatePlan> plans, @Nullable UpdatePlan completed, DoubleUnaryOperator share) {
        if (hasCommitted) {
            stored = StoredState.of(name, writer.state());
            update.columns().committed(stored);
        }
        Removals.Step step = new Removals.Step(plans, completed != null);
        Consumer<UpdateStatus> progress =
                status ->
                        host.listener()
                                .progress(
                                        name,
                                        share.applyAsDouble(status.shareRead),
                                        windows + status.windows,
                                        tally.rowsRead() + status.rows);
        try (Batch batch =
                reader.read(
                        plans,
                        writer,
                        progress,
                        read -> removals.settle(read, step, stored, writer))) {
            UpdateStatus status = batch.status();
            witnesses.requireHeeded(status);
            if (update.sweep() != null && update.sweep().comparesOnly()) {
                requireNoDifference(batch, step.first());
            }
            boolean hasGaps =
                    update.sweep() != null
                            && update.sweep().days().runs().size() > 1
                            && update.table().isIncremental();
            Coverage after =
                    commits.covering(
                            rejects.after(coverage, batch, hasGaps ? null : completed),
                            step.first());
            CommitResult result = commit(batch, step, after);
            hasCommitted = true;
            reached = status.progress;
            coverage = after;
            windows += status.windows;
            tally.committed(result, after, batch.rows().superseded());
            notices.afterCommit(result, batch.columns().names(), update);
            return status.rows;
        }
    }

    /**
     * Commits the batch; if the guard refuses its removals and a key lets the rest stand alone,
     * that rest.
     */
    private CommitResult commit(Batch batch, Removals.Step step, Coverage after) {
        // A history is to get one version of a key that several slices hold, so later slices
        // amend the version that an earlier one began.
        boolean amends =
                step.first().kind == UpdatePlan.Kind.INCREMENT && !update.settings().fullRefresh();
        Instant amendsSince = amends ? firstCommit : null;
        if (amends) {
            firstCommit =
                    step.isLast()
                            ? null
                            : requireNonNullElseGet(firstCommit, writer::nextCommitTime);
        }
        Removal removal = removals.removal(batch, step);
        Merge merge = commits.merge(batch.columns(), step.first(), removal, amendsSince);
        if (merge.renames.isEmpty() && !merge.isFullRefresh()) {
            update.columns()
                    .refuseRenameInRows(columns -> batch.rows().filledInTable(columns, merge));
        }
        try {
            CommitResult result = commit(batch, step, after, merge);
            removals.fates()
                    .question()
                    .ifPresent(question -> objection = ExplainedException.needsAPerson(question));
            return result;
        } catch (IncrementalLoadException refusal) {
            if (refusal.getKind() != IncrementalLoadException.Kind.TOO_MANY_DELETES
                    || refusal.getColumn() != null
                    || removals.fates().removed() == 0
                    || merge.key().isEmpty()
                    || merge.isFullRefresh()) {
                throw refusal;
            }
            removals.withhold(step);
            CommitResult result =
                    commit(
                            batch,
                            step,
                            after,
                            commits.merge(
                                    batch.columns(),
                                    step.first(),
                                    removal.withheld(),
                                    amendsSince));
            objection =
                    refusal.reworded(
                            refusal.getProblem()
                                    .replace(
                                            "Nothing was changed.",
                                            "They stay, and all else is loaded."),
                            refusal);
            return result;
        }
    }

    private CommitResult commit(Batch batch, Removals.Step step, Coverage after, Merge merge) {
        Sweeps sweeps =
                removals.after(batch, step, stored)
                        .owing(rejects.needsSweep() ? Days.ALL : Days.NONE);
        UpdatePlan logged =
                step.plans().size() > 1 && update.sweep() != null
                        ? update.days().reads(update.days().of(step.plans()).inRuns(1)).get(0)
                        : step.first();
        CommitResult result =
                writer.commit(
                        batch.rows(),
                        merge,
                        commits.bookmark(
                                batch.columns(),
                                logged,
                                batch.status().progress,
                                after,
                                sweeps,
                                firstCommit));
        removals.committed(sweeps);
        sweeps.checkedAt(update.table(), batch.status().progress.firstStart, host.clock().instant())
                .ifPresent(tally::checkedSince);
        return result;
    }

    /** Some fields always show today's value, and following them would overwrite history. */
    private void requireNoDifference(Batch batch, UpdatePlan slice) {
        Tallies differences = new Tallies();
        batch.rows()
                .differences(
                        batch.columns().merge().build(),
                        new Scopes(batch.columns(), slice).covered(),
                        differences::add);
        if (!differences.isEmpty()) {
            throw ExplainedException.needsAPerson(
                    "Partitions that were loaded earlier now differ from the report: %s. They were left as they are. That may be a correction, or a field that always shows today's value. Set deletes.sweep-range under options: all, for old partitions to follow the report, or none, for them to stay as they were loaded."
                            .formatted(differences));
        }
    }
}
