package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Alteration;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Flag;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;

import java.time.Clock;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Finds out whether a commit would succeed, by making it to an empty copy of the table, in a
 * transaction that is taken back. So it holds up no load and no reader, and the table's size
 * matters only where stored values must be shown to fit a new type or key. It cannot know what the
 * guard on deletes will say, nor what a person's triggers will.
 */
final class Rehearsal {
    private Rehearsal() {}

    static void onStandIn(
            Session session,
            TableName table,
            RowType type,
            Merge merge,
            Bookmark bookmark,
            List<? extends RowData> rows) {
        TableName standIn = table.standIn();
        List<RowData> whole =
                rows.stream().map(row -> padded(row, type)).collect(Collectors.toList());
        try {
            session.rehearse(
                    () -> {
                        ScratchTable scratch =
                                ScratchTable.create(session, table.schema(), type, merge.key());
                        scratch.write(whole);
                        copy(session, table, standIn);
                        new WarehouseWriter(session, standIn, Clock.systemUTC())
                                .commit(new StagedRows(session, standIn, scratch), merge, bookmark);
                    });
        } catch (IncrementalLoadException e) {
            // The warehouse's own words name the stand-in.
            throw e.reworded(e.getProblem().replace(standIn.name(), table.name()), e.getCause());
        }
    }

    private static RowData padded(RowData row, RowType type) {
        return new JoinedRowData(row, new GenericRowData(type.getFieldCount() - row.getArity()));
    }

    private static void copy(Session session, TableName table, TableName standIn) {
        StoredTable original = session.tables().find(table).orElse(null);
        if (original == null) {
            return;
        }
        Alteration alteration = session.alter(standIn);
        alteration.copyOriginal();
        if (original.record().has(Flag.STAMPED)) {
            alteration.markStamp();
        }
        IncrementLog.find(session, original.name(), original.record())
                .ifPresent(log -> IncrementLog.create(session, standIn, log.valueType()));
        session.tables().save(standIn, original.record());
    }
}
