package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.commit.TableEdit;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Collects a statement's rows in a scratch table, and applies them when the input ends. */
final class EditSink implements Sink<RowData> {
    private static final long serialVersionUID = 1L;

    enum Operation {
        INSERT,
        UPDATE,
        DELETE
    }

    private final Warehouse warehouse;
    private final TableName table;
    private final RowType type;
    private final Operation operation;
    private final ArrayList<String> columns;

    EditSink(
            Warehouse warehouse,
            TableName table,
            RowType type,
            Operation operation,
            List<String> columns) {
        this.warehouse = warehouse;
        this.table = table;
        this.type = type;
        this.operation = operation;
        this.columns = new ArrayList<>(columns);
    }

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
        if (context.getTaskInfo().getAttemptNumber() > 0) {
            throw new IncrementalLoadException(
                    IncrementalLoadException.Kind.FAILED,
                    "The job that writes "
                            + table
                            + " was restarted, which could lose or repeat rows. Look at the table, and run the statement again if need be.");
        }
        Session session = warehouse.connect();
        try {
            return new Writer(session);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private final class Writer implements SinkWriter<RowData> {
        private final Session session;
        private final ScratchTable scratch;
        private final SinkWriter<RowData> rows;
        private boolean applied;

        Writer(Session session) {
            this.session = session;
            this.scratch =
                    ScratchTable.create(
                            session, table.schema(), type, session.tables().require(table).key());
            this.rows = scratch.writer();
        }

        @Override
        public void write(RowData row, Context context) throws IOException, InterruptedException {
            row.setRowKind(RowKind.INSERT);
            rows.write(row, context);
        }

        @Override
        public void flush(boolean endOfInput) throws IOException, InterruptedException {
            if (!endOfInput || applied) {
                return;
            }
            applied = true;
            rows.flush(true);
            TableEdit edit = new TableEdit(session, table);
            if (operation == Operation.INSERT) {
                edit.insert(scratch, columns);
            } else if (operation == Operation.UPDATE) {
                edit.update(scratch, columns);
            } else {
                edit.delete(scratch);
            }
        }

        @Override
        public void close() throws Exception {
            try (session;
                    scratch) {
                rows.close();
            }
        }
    }
}
