package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.warehouse.TableName;

import org.apache.flink.table.types.logical.RowType;

import java.time.Clock;
import java.time.Instant;

/** A table of a warehouse, with its load lock. */
final class WarehouseTableWriter extends WarehouseTable implements TableWriter {
    private final TableLoad load;
    private final Clock clock;

    WarehouseTableWriter(TableLoad load, TableName name, Clock clock) {
        super(load.session(), name);
        this.load = load;
        this.clock = clock;
    }

    /** With the marks that the next commit is checked against. */
    @Override
    public TableState state() {
        return stateOf(session, name, load.marks());
    }

    @Override
    public void rehearse(RowType stagedType, Merge merge, Bookmark bookmark) {}

    @Override
    public CommitResult commit(Staged rows, Merge merge, Bookmark bookmark) {
        Commit commit = StagedRows.commitOf(merge).origin(bookmark.origin);
        if (bookmark.cursorType != null) {
            commit.cursorType(bookmark.cursorType);
        }
        if (bookmark.startsOver) {
            commit.restartMark();
        }
        bookmark.advances.forEach(commit::progress);
        load.properties().keySet().forEach(property -> commit.property(property, null));
        bookmark.properties.forEach(commit::property);
        return load.commit(((StagedRows) rows).scratch, commit);
    }

    @Override
    public Instant nextCommitTime() {
        return session.tables().record(name).nextCommitTime(clock.instant());
    }
}
