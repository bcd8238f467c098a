package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.incremental.commit.CommitResult;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import java.util.HashSet;
import java.util.Set;

/** Tells of columns that come, go or lose their values, once for each column. */
final class ColumnNotices {
    private final Feed feed;
    private final Console console;
    private final Set<String> warnedOf = new HashSet<>();

    ColumnNotices(Feed feed, Console console) {
        this.feed = feed;
        this.console = console;
    }

    void beforeCommit(
            Session session,
            StoredState stored,
            ReportTable report,
            ReportReader.Batch batch,
            boolean fullRefresh) {
        StoredTable table = stored.table();
        if (table == null) {
            return;
        }
        boolean replacesAll = fullRefresh || !feed.isIncremental();
        for (String column : EmptiedColumns.of(session, table, report, batch, replacesAll)) {
            if (warnedOf.add(column)) {
                console.warn(
                        feed.name()
                                + ": No row of this update has the column "
                                + column
                                + ", so NULL replaces stored values. The field is empty now, or hidden from this user.");
            }
        }
    }

    void afterCommit(CommitResult result, ReportColumns columns, StoredState stored) {

        if (!result.addedColumns().isEmpty()) {
            console.say(
                    feed.name()
                            + ": New in the table: "
                            + String.join(", ", result.addedColumns())
                            + (feed.isIncremental()
                                    ? ". Rows loaded earlier have NULL there until a sweep or a backfill reads them again."
                                    : "."));
        }
        for (String column : result.absentColumns()) {
            if (stored.loadedColumns().containsKey(column) && warnedOf.add(column)) {
                console.warn(
                        feed.name()
                                + ": The column "
                                + column
                                + (columns.isWanted(column)
                                        ? " is no longer in the report."
                                        : " is now left out.")
                                + " The table keeps the values that it has"
                                + (feed.report.table().history()
                                        ? "."
                                        : "; --full-refresh drops them."));
            }
        }
    }
}
