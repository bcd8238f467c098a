package io.github.flinkworkday.incremental.warehouse;

import java.util.List;

/**
 * Works out from its log whether a table's last commit left rows. Release 0.1.0 did not record it.
 */
final class LoggedCounts {
    private LoggedCounts() {}

    static boolean leftRows(Session session, StoredTable table) {
        if (!session.tables().ownsLog(table.name())) {
            return false;
        }
        String log = session.sql(table.name().log());
        if (table.keepsHistory() || table.marksDeletes()) {
            // Their deletes remove no row.
            return session.exists(log + " WHERE rows_inserted + rows_updated + rows_deleted > 0");
        }
        List<Boolean> lastChangeWrote =
                session.query(
                        String.format(
                                "SELECT rows_inserted + rows_updated > 0 FROM %s WHERE rows_inserted + rows_updated + rows_deleted > 0 ORDER BY id DESC LIMIT 1",
                                log),
                        row -> row.getBoolean(1));
        return lastChangeWrote.contains(true)
                || session.number("SELECT sum(rows_inserted - rows_deleted) FROM " + log) > 0;
    }
}
