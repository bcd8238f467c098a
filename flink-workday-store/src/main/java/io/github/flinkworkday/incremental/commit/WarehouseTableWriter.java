package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableWriter;

import org.apache.flink.table.types.logical.RowType;

import java.time.Clock;
import java.time.Instant;
import java.util.List;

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
    public Staged stage(RowType type, List<String> key) {
        session.dialect().releaseMemory(session);
        return super.stage(type, key);
    }

    @Override
    public void rehearse(RowType stagedType, Merge merge, Bookmark bookmark) {
        load.rehearse(stagedType, merge, bookmark);
    }

    @Override
    public CommitResult commit(Staged rows, Merge merge, Bookmark bookmark) {
        StagedRows staged = (StagedRows) rows;
        return load.commitWinners(staged.scratch, merge, bookmark, staged.chooseWinners(merge));
    }

    @Override
    public Instant nextCommitTime() {
        return session.tables().record(name).nextCommitTime(clock.instant());
    }
}
