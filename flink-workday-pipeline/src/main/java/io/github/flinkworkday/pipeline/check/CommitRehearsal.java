package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.batch.PlannedUpdate;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.commit.Commits;
import io.github.flinkworkday.pipeline.commit.FlinkRows;
import io.github.flinkworkday.pipeline.commit.StagedColumns;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.read.ReadJob;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;

import java.util.List;

/**
 * Takes rows along the way that a run would take them, from the filter to a commit that is taken
 * back.
 */
record CommitRehearsal(PreparedUpdate update, Host host) {
    /**
     * Builds the job for the file's {@code row_filter}, which refuses a condition that does not fit
     * the columns.
     */
    DataStream<RowData> filter(List<RowData> rows) {
        StagedColumns staged = staged();
        return staged.filtered(
                new ReadJob(host.jobs(), update.table().name())
                        .env()
                        .fromData(rows, FlinkRows.typeInformation(staged.readType())));
    }

    /** The rows as they would be staged. */
    List<RowData> filtered(List<RowData> sample) {
        StagedColumns staged = staged();
        GenericRowData helpers =
                GenericRowData.of(
                        staged.helpers().stream()
                                .map(
                                        each ->
                                                each.equals(PlannedUpdate.FETCHED_AT)
                                                        ? TimestampData.fromEpochMillis(0)
                                                        : false)
                                .toArray());
        List<RowData> rows =
                sample.stream().<RowData>map(row -> new JoinedRowData(row, helpers)).toList();
        if (staged.filter().isPresent() && !rows.isEmpty()) {
            try {
                rows = filter(rows).executeAndCollect(update.table().name(), rows.size());
            } catch (Exception e) {
                throw staged.filter().orElseThrow().blame(Failures.explain(e));
            }
        }
        return rows;
    }

    void commit(List<RowData> rows) {
        StagedColumns staged = staged();
        Commits commits = new Commits(update);
        UpdatePlan plan = update.shortPlan();
        try (OpenTable open = update.table().destination().read(update.table().tableName())) {
            open.rehearse(
                    staged.type(),
                    commits.merge(staged, plan),
                    commits.bookmark(
                            staged, plan, plan.before, update.coverage(), update.sweeps(), null),
                    rows);
        }
    }

    /**
     * Asks the guard about a snapshot of this many rows, which deletes at least as many as the
     * table has more.
     */
    void guard(long reportRows) {
        if (update.stored().exists()) {
            Merge merge = new Commits(update).merge(staged(), update.plan());
            try (OpenTable open = update.table().destination().read(update.table().tableName())) {
                long stored = open.count();
                merge.removal.guard.check(
                        update.table().tableName(), stored - reportRows, stored, reportRows == 0);
            }
        }
    }

    private StagedColumns staged() {
        return StagedColumns.of(update.table(), update.columns(), update.plan());
    }
}
