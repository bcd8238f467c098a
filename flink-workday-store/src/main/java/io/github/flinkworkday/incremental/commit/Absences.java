package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import javax.annotation.Nullable;

import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * Finds out, before a commit, where the stored rows are that the staged ones lack. It changes
 * neither.
 */
final class Absences {
    private final Session session;
    private final StoredTable target;
    private final ScratchTable scratch;
    private final MergeSql sql;
    private final Merge merge;
    private final @Nullable String column;

    Absences(
            Session session,
            StoredTable target,
            ScratchTable scratch,
            Merge merge,
            @Nullable String column) {
        this.session = session;
        this.target = target;
        this.scratch = scratch;
        this.sql = new MergeSql(session, target, scratch);
        this.merge = merge;
        this.column = column;
    }

    void count(Scope scope, ObjLongConsumer<Object> receiver) {
        if (!merge.key().isEmpty()) {
            countStored(sql.within(scope) + " AND NOT " + staged("TRUE"), receiver);
            return;
        }
        countStored(sql.within(scope) + " AND NOT " + sql.isRejected(merge), receiver);
        countBy(
                "s.",
                column == null ? null : scratch.column(column),
                sql.scratch() + " s WHERE " + MergeSql.isLoaded(merge),
                (value, rows) -> receiver.accept(value, -rows));
    }

    void laterVersions(Consumer<Object> receiver) {
        String notEarlier = isLoaded() + " AND " + sql.notBefore(merge.roles.sequence);
        countStored(
                staged(isLoaded()) + " AND NOT " + staged(notEarlier),
                (value, rows) -> receiver.accept(value));
    }

    private String isLoaded() {
        return "NOT " + MergeSql.flagged(merge.roles.aliveOnlyFlag);
    }

    private String staged(String condition) {
        return String.format(
                "EXISTS (SELECT 1 FROM %s s WHERE %s AND %s)",
                sql.scratch(), sql.sameKey(merge.key()), condition);
    }

    private void countStored(String condition, ObjLongConsumer<Object> receiver) {
        countBy(
                "t.",
                column == null ? null : target.requireColumn(column),
                sql.target() + " t WHERE " + sql.live() + " AND " + condition,
                receiver);
    }

    private void countBy(
            String prefix, @Nullable Column by, String from, ObjLongConsumer<Object> receiver) {
        String value = by == null ? "NULL" : prefix + quote(by.name());
        session.stream(
                String.format(
                        "SELECT %s, %s FROM %s GROUP BY 1",
                        RowReader.asText(value), RowReader.asText("count(*)"), from),
                row ->
                        receiver.accept(
                                by == null ? null : RowReader.value(row.get(0), by.type()),
                                Long.parseLong(row.get(1))));
    }
}
