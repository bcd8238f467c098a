package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Update;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.WindowResult;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.time.Instant;
import java.util.Locale;
import java.util.Objects;

/** Tells people and metrics what the enumerator does. */
final class UpdateLog {
    private static final Logger LOG = LoggerFactory.getLogger(UpdateLog.class);

    private final String name;
    private final ReportTable table;
    private final EnumeratorMetrics metrics;
    private final AbsentColumns absentColumns;

    private long retries;
    private long undatedRows;
    private long beganMillis;

    UpdateLog(String name, ReportTable table, EnumeratorMetrics metrics) {
        this.name = name;
        this.table = table;
        this.metrics = metrics;
        this.absentColumns = new AbsentColumns(name, table.layout.fieldColumns());
    }

    void began(long nowMillis) {

        retries = 0;
        undatedRows = 0;
        beganMillis = nowMillis;
    }

    /** Counts a window as one request at once; {@link #answered} corrects that. */
    void sent() {

        metrics.requests.inc();
    }

    void answered(int requestsMade) {

        metrics.requests.inc(Math.max(0, requestsMade - 1));
    }

    void read(WindowResult result) {
        // Every window shows the same undated rows, so only the greatest count is taken.
        if (result.undatedRows > undatedRows) {
            metrics.undatedRows.inc(result.undatedRows - undatedRows);
            undatedRows = result.undatedRows;
        }
    }

    void retrying(String window, RequestFailure failure, String remedy) {
        retries++;
        metrics.retries.inc();
        if (failure.reason == RequestFailure.Reason.THROTTLED) {
            metrics.throttled.inc();
        }
        LOG.warn("{}, {}: {}. {}", name, window, failure.getMessage(), remedy);
    }

    void checked(Instant since) {
        metrics.checkedAtMillis = since.toEpochMilli();
    }

    void show(Progress progress, int windowsWaiting) {
        metrics.unassignedSplits = windowsWaiting;
        metrics.markMillis =
                progress.mark == null
                        ? -1
                        : progress.mark.toInstant(table.shape.zone).toEpochMilli();
    }

    void ended(
            Update update,
            UpdatePlan.Kind purpose,
            long requests,
            FieldTree fields,
            long nowMillis) {
        metrics.updates.inc();
        metrics.lastUpdateMillis = nowMillis;
        LOG.info(
                "{}: update {} ({}) read {}: {} rows ({} without a cursor value) in {} requests ({} repeated) and {} ms. Mark {} -> {}.",
                name,
                update.number,
                purpose.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                table.shape.describe(update.plan),
                update.rowsRead(),
                undatedRows,
                requests,
                retries,
                nowMillis - beganMillis,
                Objects.toString(update.plan.before.mark, "none"),
                Objects.toString(update.progress().mark, "none"));
        // A caller who plans the update gets the fields, and judges them itself.
        boolean isJudgedHere = table.schedule.givenPlan == null;
        // The few rows that a query picks may well all lack a field.
        boolean hasAllRows = table.wqlQuery().filter(WqlQuery::picksRows).isEmpty();
        if (isJudgedHere && hasAllRows && !fields.children().isEmpty()) {
            absentColumns.warnOfThoseNotIn(fields);
        }
    }
}
