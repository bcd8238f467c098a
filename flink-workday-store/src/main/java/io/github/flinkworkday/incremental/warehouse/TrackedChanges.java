package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.sql.Column;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * The changes of a table since one of its commits, with the means to prove them complete: taking
 * them back must give the fingerprint that the table had then. An edit by the warehouse's own
 * client, or an old row that has expired, gives another.
 */
@Internal
public final class TrackedChanges {
    /** Takes the hash, the table, the time, and the old rows with the load time that they had. */
    private static final String FINGERPRINTS =
            "SELECT 1, count(*), sum(%1$s), count(*) FILTER (WHERE _loaded_at > %3$s), sum(%1$s) FILTER (WHERE _loaded_at > %3$s) FROM %2$s"
                    + " UNION ALL SELECT 2, count(*), 0, count(*) FILTER (WHERE %5$s), sum(%1$s) FILTER (WHERE %5$s) FROM (%4$s) AS old_rows ORDER BY 1";

    public final Fingerprint now;

    /** What the table's fingerprint was at that commit, if these are all of its changes. */
    public final Fingerprint before;

    /** The number of rows that were updated or deleted. */
    public final long oldRowCount;

    private final long newRowCount;
    private final Session session;
    private final TableName table;
    private final TableName oldRows;
    private final Instant since;

    private TrackedChanges(
            Session session,
            TableName table,
            TableName oldRows,
            List<Column> columns,
            Instant since) {
        this.session = session;
        this.table = table;
        this.oldRows = oldRows;
        this.since = since;
        List<String> asTheyWere =
                new ArrayList<>(List.of(ChangeTracking.SINCE + " AS " + Bookkeeping.LOADED_AT));
        Column.namesOf(columns).stream()
                .filter(name -> !name.equals(Bookkeeping.LOADED_AT))
                .forEach(name -> asTheyWere.add(quote(name)));
        String stoodThen = "COALESCE(_loaded_at <= " + literal(since) + ", TRUE)";
        List<List<String>> rows =
                session.texts(
                        String.format(
                                FINGERPRINTS,
                                Fingerprint.hashOf(session, columns),
                                session.sql(table),
                                literal(since),
                                changed(oldRows, String.join(", ", asTheyWere)),
                                stoodThen));
        List<String> present = rows.get(0);
        List<String> old = rows.get(1);
        Fingerprint added = new Fingerprint(present.get(3), present.get(4));
        this.now = new Fingerprint(present.get(1), present.get(2));
        this.before = now.replacing(added, new Fingerprint(old.get(3), old.get(4)));
        this.oldRowCount = Long.parseLong(old.get(1));
        this.newRowCount = added.rows;
    }

    /** Empty unless the table's old rows reach back so far. Fingerprints are of these columns. */
    public static Optional<TrackedChanges> since(
            Session session, TableName table, List<Column> columns, Instant since) {
        if (!reachBack(session, table, since)) {
            return Optional.empty();
        }
        return new ChangeTracking(session, table)
                .datedOldRows()
                .map(old -> new TrackedChanges(session, table, old, columns, since));
    }

    private static boolean reachBack(Session session, TableName table, Instant since) {
        return ChangeTracking.horizonOf(session.tables().record(table))
                .filter(horizon -> !since.isBefore(horizon))
                .isPresent();
    }

    /** Whether no old row has expired or been discarded meanwhile. */
    public boolean areStillKept() {
        return reachBack(session, table, since);
    }

    /** The rows that changed, of which an updated one has both an old and a new state. */
    public long count() {
        return Math.max(oldRowCount, newRowCount);
    }

    public long rowsInTable() {
        return now.rows;
    }

    /** A query for some values of the changed rows, as they were and as they are. */
    public String distinct(String selectList) {
        return changed(table, selectList) + " UNION " + changed(oldRows, selectList);
    }

    private String changed(TableName rows, String selectList) {
        return String.format(
                "SELECT %s FROM %s c WHERE c._loaded_at > %s",
                selectList, session.sql(rows), literal(since));
    }
}
