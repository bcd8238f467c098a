package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.sql.Column;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

import static java.util.Objects.requireNonNull;

/** Reads a warehouse table with one query, and so as it was at one moment. */
@Internal
public final class QueryInputFormat extends GenericInputFormat<RowData>
        implements NonParallelInput {
    private static final long serialVersionUID = 1L;

    private final Warehouse warehouse;
    private final ArrayList<Column> columns;
    private final String from;
    private transient @Nullable Session session;
    private transient @Nullable RowSource rows;
    private transient @Nullable RowData next;

    /** {@code from} is all that follows FROM in the query. */
    public QueryInputFormat(Warehouse warehouse, List<Column> columns, String from) {
        this.warehouse = warehouse;
        this.columns = new ArrayList<>(columns);
        this.from = from;
    }

    @Override
    public void open(GenericInputSplit split) {
        session = warehouse.connect();
        rows = session.dialect().read(session, columns, from);
        next = rows.nextRow();
    }

    @Override
    public boolean reachedEnd() {
        return next == null;
    }

    @Override
    public RowData nextRecord(RowData reuse) {
        RowData row = requireNonNull(next);
        next = requireNonNull(rows).nextRow();
        return row;
    }

    @Override
    public void close() {
        try (Session closing = session) {
            if (rows != null) {
                rows.abandon();
            }
        } finally {
            session = null;
            rows = null;
        }
    }

    /** Reads the rows in this thread. */
    public CloseableIterator<RowData> iterator() {
        try {
            open(new GenericInputSplit(0, 1));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        return CloseableIterator.adapterForIterator(
                new Iterator<RowData>() {
                    @Override
                    public boolean hasNext() {
                        return !reachedEnd();
                    }

                    @Override
                    public RowData next() {
                        return nextRecord(new GenericRowData(0));
                    }
                },
                this::close);
    }
}
