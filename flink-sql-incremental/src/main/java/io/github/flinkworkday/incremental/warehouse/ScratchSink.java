package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

import javax.annotation.Nullable;

import java.sql.SQLException;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Fills a {@link ScratchTable}, through a connection for each subtask. */
final class ScratchSink implements Sink<RowData> {
    private static final long serialVersionUID = 1L;

    private final Warehouse warehouse;
    private final TableName table;
    private final RowType type;

    ScratchSink(Warehouse warehouse, TableName table, RowType type) {
        this.warehouse = warehouse;
        this.table = table;
        this.type = type;
    }

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
        try (Session session = warehouse.connect()) {
            WriterRoll.enter(
                    session,
                    table,
                    context.getTaskInfo().getIndexOfThisSubtask(),
                    context.getTaskInfo().getNumberOfParallelSubtasks());
        }

        return new Writer(warehouse, table, type);
    }

    static final class Writer implements SinkWriter<RowData> {
        private final Warehouse warehouse;
        private final TableName table;
        private final RowType type;
        private @Nullable Session session;
        private @Nullable BulkWriter bulk;

        Writer(Warehouse warehouse, TableName table, RowType type) {
            this.warehouse = warehouse;
            this.table = table;
            this.type = type;
        }

        @Override
        public void write(RowData row, @Nullable Context context) {
            if (row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE) {
                throw invalid(
                        "A load takes rows, not a changelog, and got a %s. Run it in batch mode.",
                        row.getRowKind());
            }
            try {
                if (bulk == null) {
                    if (session == null) {
                        session = warehouse.connect();
                    }
                    bulk = session.dialect().bulkWriter(session, table, type);
                }
                bulk.write(row);
            } catch (SQLException e) {
                throw SqlErrors.wrap(warehouse, e);
            }
        }

        @Override
        public void flush(boolean endOfInput) {
            try {
                if (bulk != null) {
                    bulk.finish();
                    bulk = null;
                }
            } catch (SQLException e) {
                throw SqlErrors.wrap(warehouse, e);
            }
        }

        @Override
        public void close() {
            if (session != null) {
                session.close();
            }
        }
    }
}
