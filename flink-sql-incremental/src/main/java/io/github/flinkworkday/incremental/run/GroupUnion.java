package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.scratch.GroupList;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import java.util.List;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.sql.Sql.quoteAll;
import static java.util.stream.Collectors.joining;

/** The rows that are in any of several lists of groups, each of which has columns of its own. */
final class GroupUnion {
    private final Run run;
    private final Session session;
    private final List<ChangedGroups> lists;
    private final StoredTable table;

    GroupUnion(Run run, List<ChangedGroups> lists) {
        this.run = run;
        this.session = run.session;
        this.lists = lists;
        this.table = session.tables().require(run.load.table);
    }

    /**
     * A source may give more rows than a list names, and a row may be in several lists. It stays
     * only as it was read for the first of them.
     *
     * @param readFor the column that has the position of that list
     */
    void keepEachRowOnce(ScratchTable rows, String readFor) {
        String delete = "DELETE FROM " + session.sql(rows.name()) + " t WHERE " + readFor;
        for (int i = 0; i < lists.size(); i++) {
            GroupList list = lists.get(i).list;
            session.dialect().analyze(session, rows.name(), lists.get(i).columns);
            session.execute(delete + " = " + i + " AND " + list.excludes(rows::column));
            if (i < lists.size() - 1) {
                session.execute(delete + " > " + i + " AND " + list.includes(rows::column));
            }
        }
    }

    /**
     * The stored rows. Several lists become one, of the values that those rows have in all their
     * columns.
     */
    Scope scope() {
        if (lists.size() == 1) {
            return lists.get(0).scope();
        }
        List<String> names =
                lists.stream()
                        .flatMap(groups -> groups.columns.stream())
                        .distinct()
                        .collect(Collectors.toList());
        List<Column> columns =
                names.stream().map(table::requireColumn).collect(Collectors.toList());
        ScratchTable stored = run.staging.createScratch(Column.rowType(columns));
        session.execute(
                String.format(
                        "INSERT INTO %s SELECT %s FROM %s",
                        session.sql(stored.name()), quoteAll(names), storedRows()));
        session.dialect().analyze(session, stored.name(), names);
        return Scope.sharing(names, stored.name());
    }

    /**
     * Judges what the groups lose against the whole table, since a group may well lose all it has.
     */
    void guardNetLoss(ScratchTable rows, DeleteGuard guard) {
        if (guard.limitsShare()) {
            long lost = count(storedRows()) - count(session.sql(rows.name()));
            long all = count(session.sql(table.name()) + " t WHERE " + table.live());
            guard.check(table.name(), lost, all, lost == all);
        }
    }

    private String storedRows() {
        String inAny =
                lists.stream()
                        .map(groups -> groups.list.includes(table::requireColumn))
                        .collect(joining(" OR "));
        return String.format(
                "%s t WHERE %s AND (%s)", session.sql(table.name()), table.live(), inAny);
    }

    private long count(String from) {
        return session.number("SELECT count(*) FROM " + from);
    }
}
