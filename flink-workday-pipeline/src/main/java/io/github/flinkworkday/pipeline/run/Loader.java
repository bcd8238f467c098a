package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Feature;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.commit.Commits;
import io.github.flinkworkday.pipeline.commit.StagedColumns;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.CatchUp;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.plan.PromptWitnesses;
import io.github.flinkworkday.pipeline.plan.Slices;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Rejects;
import io.github.flinkworkday.pipeline.state.StoredState;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.function.DoubleUnaryOperator;

import static java.util.Objects.requireNonNullElseGet;

/** Reads a prepared update slice by slice, and commits the rows of each with its bookmark. */
final class Loader {
    private final PreparedUpdate update;
    private final TableWriter writer;
    private final Host host;
    private final Tally tally;
    private final ColumnNotices notices;
    private final ReportReader reader;
    private final Commits commits;
    private final RejectTracker rejects;
    private final PromptWitnesses witnesses;
    private final String name;

    private Progress reached;
    private Coverage coverage;
    private long windows;
    private boolean hasCommitted;

    /** When the first slice of an increment was committed, until its last one is. */
    @Nullable private Instant firstCommit;

    Loader(
            PreparedUpdate update,
            TableWriter writer,
            Host host,
            Budget.Share share,
            Tally tally,
            ColumnNotices notices) {
        this.update = update;
        this.writer = writer;
        this.host = host;
        this.tally = tally;
        this.notices = notices;
        this.reader = new ReportReader(update.table(), update.columns(), host, share);
        this.commits = new Commits(update);
        this.rejects = new RejectTracker(update);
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
        if (!rejects.missing().isEmpty()) {
            host.listener()
                    .warning(
                            name,
                            "Rows that were set aside may have been mended and moved. They stay listed until a run with --sweep has read the whole report.");
        }
        Rejects.summary(update.table(), coverage.setAside())
                .ifPresent(warning -> host.listener().warning(name, warning));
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
                    commits.merge(staged, update.shortPlan(), null),
                    commits.bookmark(staged, whole, reached, coverage, null));
        }
    }

    private void loadSlices() {
        Slices slices = Slices.of(update, writer, host.clock());
        CatchUp catchUp = new CatchUp(update);
        catchUp.ofNewValues().ifPresent(plan -> backfill(plan, "split.values-from has new values"));
        while (slices.hasNext()) {
            UpdatePlan slice = slices.next(reached);
            slices.read(loadSlice(slice, slices.hasNext() ? null : update.plan(), slices::share));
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
        loadSlice(plan, plan, share -> share);
    }

    /**
     * Returns how many rows it had.
     *
     * @param completed the plan of which this is the last slice; null if more follow
     */
    private long loadSlice(
            UpdatePlan slice, @Nullable UpdatePlan completed, DoubleUnaryOperator share) {
        if (hasCommitted) {
            update.columns().committed(StoredState.of(name, writer.state()));
        }
        try (ReportReader.Batch batch =
                reader.read(
                        slice,
                        writer,
                        status ->
                                host.listener()
                                        .progress(
                                                name,
                                                share.applyAsDouble(status.shareRead),
                                                windows + status.windows,
                                                tally.rowsRead() + status.rows))) {
            UpdateStatus status = batch.status();
            witnesses.requireHeeded(status);
            Coverage after =
                    commits.covering(rejects.after(coverage, batch, slice, completed), slice);
            // A history is to get one version of a key that several slices hold, so later slices
            // amend the version that an earlier one began.
            boolean amends =
                    slice.kind == UpdatePlan.Kind.INCREMENT && !update.settings().fullRefresh();
            Merge merge = commits.merge(batch.columns(), slice, amends ? firstCommit : null);
            if (amends) {
                firstCommit =
                        completed == null
                                ? requireNonNullElseGet(firstCommit, writer::nextCommitTime)
                                : null;
            }
            if (merge.renames.isEmpty() && !merge.isFullRefresh()) {
                update.columns()
                        .refuseRenameInRows(columns -> batch.rows().filledInTable(columns, merge));
            }
            CommitResult result =
                    writer.commit(
                            batch.rows(),
                            merge,
                            commits.bookmark(
                                    batch.columns(), slice, status.progress, after, firstCommit));
            hasCommitted = true;

            reached = status.progress;
            coverage = after;
            windows += status.windows;
            tally.committed(result, after, batch.rows().superseded());
            notices.afterCommit(result, batch.columns().names(), update);
            return status.rows;
        }
    }
}
