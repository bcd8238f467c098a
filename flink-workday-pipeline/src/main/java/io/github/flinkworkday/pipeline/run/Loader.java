package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.commit.Commits;
import io.github.flinkworkday.pipeline.commit.StagedColumns;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.plan.Slices;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.tenant.Share;

import java.time.Instant;

import static java.util.Objects.requireNonNullElseGet;

/** Reads a prepared update slice by slice, and commits the rows of each with its mark. */
final class Loader {
    private final Prepared update;
    private final TableWriter writer;
    private final Host host;
    private final Tally tally;
    private final ColumnNotices notices;
    private final ReportReader reader;
    private final Commits commits;
    private final String name;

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
    }

    void load() {
        ReportColumns columns = update.columns();
        UpdatePlan whole = update.plan();
        tally.readsWith(reader);
        host.listener().notice(name, "Reading " + whole.describe(columns.table().rules) + ".");
        if (columns.areUnknown() && !whole.ticks.isEmpty()) {
            reader.survey(whole);
        }
        if (columns.isEmpty()) {
            host.listener()
                    .warning(name, "No row has a column to load, so the table stays as it is.");
            return;
        }
        StagedColumns staged = StagedColumns.of(update.table(), columns.table(), whole);
        writer.rehearse(
                staged.type(),
                commits.merge(staged, whole, null),
                commits.bookmark(staged.report(), whole, whole.before, null));
        loadSlices(Slices.of(update, writer));
    }

    private void loadSlices(Slices slices) {
        Progress reached = update.plan().before;
        // One commit would make one version of a key that several slices hold, so later ones amend.
        boolean amends =
                update.plan().kind == UpdatePlan.Kind.INCREMENT && !update.settings().fullRefresh();
        Instant firstCommit =
                update.settings().fullRefresh()
                        ? null
                        : update.stored().remembered().unfinishedSince();
        long windows = 0;
        while (slices.hasNext()) {
            UpdatePlan slice = slices.next(reached);
            long windowsBefore = windows;
            try (ReportReader.Batch batch =
                    reader.read(
                            slice,
                            writer,
                            status ->
                                    host.listener()
                                            .progress(
                                                    name,
                                                    slices.share(status.shareRead),
                                                    windowsBefore + status.windows,
                                                    tally.rowsRead() + status.rows))) {
                reached = batch.status().progress;
                windows += batch.status().windows;
                Merge merge = commits.merge(batch.columns(), slice, amends ? firstCommit : null);
                if (amends) {
                    firstCommit =
                            slices.hasNext()
                                    ? requireNonNullElseGet(firstCommit, writer::nextCommitTime)
                                    : null;
                }
                notices.beforeCommit(batch, merge);
                CommitResult result =
                        writer.commit(
                                batch.rows(),
                                merge,
                                commits.bookmark(
                                        batch.columns().report(), slice, reached, firstCommit));
                tally.committed(result);
                notices.afterCommit(result, update);
                slices.read(batch.status().rows);
                if (slices.hasNext()) {
                    host.listener()
                            .notice(
                                    name,
                                    "Committed "
                                            + slice.describe(batch.columns().report().rules)
                                            + ".");
                }
            }
        }
    }
}
