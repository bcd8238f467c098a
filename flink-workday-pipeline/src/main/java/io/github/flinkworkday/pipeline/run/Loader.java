package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.ReadRules;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.connector.source.UpdateStatus;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.commit.Commits;
import io.github.flinkworkday.pipeline.commit.StagedColumns;
import io.github.flinkworkday.pipeline.history.Rejects;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.plan.CatchUp;
import io.github.flinkworkday.pipeline.plan.IgnoredPrompts;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.plan.Slices;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.tenant.Share;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.function.DoubleUnaryOperator;

import static java.util.Objects.requireNonNullElseGet;

/** Reads a prepared update slice by slice, and commits the rows of each with its bookmark. */
final class Loader {
    private final Prepared update;
    private final TableWriter writer;
    private final Host host;
    private final Tally tally;
    private final ColumnNotices notices;
    private final ReportReader reader;
    private final Commits commits;
    private final IgnoredPrompts ignoredPrompts = new IgnoredPrompts();
    private final String name;

    private Progress reached;
    private Coverage coverage;
    private long windows;
    private boolean hasCommitted;

    /** When the first slice of an increment was committed, until its last one is. */
    @Nullable private Instant firstCommit;

    Loader(
            Prepared update,
            TableWriter writer,
            Host host,
            Share share,
            Tally tally,
            ColumnNotices notices) {
        this.update = update;
        this.writer = writer;
        this.host = host;
        this.tally = tally;
        this.notices = notices;
        this.reader = new ReportReader(update.table(), update.columns(), host, share);
        this.commits = new Commits(update);
        this.name = update.table().name();
        this.reached = update.plan().before;
        this.coverage = update.coverage();
        this.firstCommit =
                update.settings().fullRefresh()
                        ? null
                        : update.stored().remembered().unfinishedSince();
    }

    void load() {
        ReportColumns columns = update.columns();
        UpdatePlan whole = update.plan();
        tally.readsWith(reader);
        host.listener().notice(name, "Reading " + update.describe() + ".");
        if (columns.areUnknown() && !whole.units.isEmpty()) {
            reader.survey(whole);
        }
        if (columns.isEmpty()) {
            host.listener()
                    .warning(name, "No row has a column to load, so the table stays as it is.");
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
                            || !update.stored().remembered().coverage().rejects().isEmpty())) {
                Rejects.show(update.table(), coverage.setAside(), host.listener());
            }
        }
        ignoredPrompts.warning().ifPresent(warning -> host.listener().warning(name, warning));
        Rejects.summary(update.table(), coverage.setAside())
                .ifPresent(warning -> host.listener().warning(name, warning));
    }

    private void rehearse() {
        UpdatePlan whole = update.plan();
        StagedColumns staged = StagedColumns.of(update.table(), update.columns(), whole);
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
            slices.read(loadSlice(slice, slices.hasNext(), slices::share));
            if (slices.hasNext()) {
                host.listener()
                        .notice(
                                name,
                                "Committed "
                                        + slice.describe(update.columns().table().rules)
                                        + ".");
            }
        }
        catchUp.ofRejects(coverage, reached)
                .forEach(plan -> backfill(plan, "Rows that were set aside may be mended"));
    }

    private void backfill(UpdatePlan plan, String reason) {
        host.listener()
                .notice(
                        name,
                        "%s, so %s is read too."
                                .formatted(reason, plan.describe(update.columns().table().rules)));
        loadSlice(plan, false, share -> share);
    }

    /** Returns how many rows it had. */
    private long loadSlice(UpdatePlan slice, boolean moreFollow, DoubleUnaryOperator share) {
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
            ReadRules rules = batch.columns().report().rules;
            Coverage after = commits.coverage(coverage, rules, slice, status.badRows);
            // A history is to get one version of a key that several slices hold, so later slices
            // amend the version that an earlier one began.
            boolean amends =
                    slice.kind == UpdatePlan.Kind.INCREMENT && !update.settings().fullRefresh();
            Merge merge = commits.merge(batch.columns(), slice, amends ? firstCommit : null);
            if (amends) {
                firstCommit =
                        moreFollow
                                ? requireNonNullElseGet(firstCommit, writer::nextCommitTime)
                                : null;
            }
            notices.beforeCommit(batch, merge);
            CommitResult result =
                    writer.commit(
                            batch.rows(),
                            merge,
                            commits.bookmark(
                                    batch.columns(), slice, status.progress, after, firstCommit));
            hasCommitted = true;
            if (rules.isPartitioned() && update.coverage().loaded().isEmpty()) {
                status.partitions.forEach(
                        read ->
                                ignoredPrompts.observe(
                                        read.values, read.rows, read.checksum, rules));
            }
            reached = status.progress;
            coverage = after;
            windows += status.windows;
            tally.committed(result, after);
            notices.afterCommit(result, batch.columns().names(), update);
            return status.rows;
        }
    }
}
