package io.github.flinkworkday.incremental.mirror;

import io.github.flinkworkday.incremental.commit.ScopeSql;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Optional;

/** The table of a {@link Mirror}, as it was when it was looked up. */
@Internal
public final class MirroredTable {
    private final Session session;
    private final StoredTable table;
    private @Nullable StoredBookmark bookmark;

    MirroredTable(Session session, StoredTable table) {
        this.session = session;
        this.table = table;
    }

    public List<Column> columns() {
        return table.columns();
    }

    /** The column that the mirror takes this name for. */
    public Optional<Column> column(String name) {
        return table.column(name);
    }

    /**
     * The column that has a value in the rows that are deleted or old versions, if it keeps such
     * rows.
     */
    public Optional<Column> endColumn() {
        return table.endColumn().flatMap(table::column);
    }

    /** The condition for a row {@code t} to be in the scope. */
    public String condition(Scope scope) {
        return ScopeSql.of(scope, table, session.dialect());
    }

    /** Gives the table a key, if the rows that it has keep to it. */
    public void setKey(List<String> key) {
        session.tables().setKey(table, key);
    }

    public StoredBookmark bookmark() {
        if (bookmark == null) {
            bookmark = StoredBookmark.of(session, table);
        }
        return bookmark;
    }
}
