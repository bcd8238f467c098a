package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.data.RowData;

import javax.annotation.Nullable;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

import static java.util.Objects.requireNonNull;

/** Reads a warehouse table with one query, and so as it was at one moment. */
@Internal
public final class QueryInputFormat extends GenericInputFormat<RowData>
        implements NonParallelInput {
    private static final long serialVersionUID = 1L;

    private final Warehouse warehouse;
    private final TableName table;
    private final ArrayList<Column> columns;
    private final String clauses;
    private transient @Nullable Session session;
    private transient @Nullable ResultSet rows;
    private transient @Nullable RowReader reader;
    private transient boolean hasRow;

    /** {@code clauses} is what follows the table's name in the query. */
    public QueryInputFormat(
            Warehouse warehouse, TableName table, List<Column> columns, String clauses) {
        this.warehouse = warehouse;
        this.table = table;
        this.columns = new ArrayList<>(columns);
        this.clauses = clauses;
    }

    @Override
    public void open(GenericInputSplit split) {
        session = warehouse.connect();
        reader = new RowReader(session.dialect(), columns);
        try {
            rows =
                    session.open(
                            "SELECT "
                                    + reader.selectList("")
                                    + " FROM "
                                    + session.sql(table)
                                    + clauses);
            hasRow = rows.next();
        } catch (SQLException e) {
            throw SqlErrors.wrap(warehouse, e);
        }
    }

    @Override
    public boolean reachedEnd() {
        return !hasRow;
    }

    @Override
    public RowData nextRecord(RowData reuse) {
        try {
            ResultSet current = requireNonNull(rows);
            RowData row = requireNonNull(reader).read(current);
            hasRow = current.next();
            return row;
        } catch (SQLException e) {
            throw SqlErrors.wrap(warehouse, e);
        }
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
            session = null;
        }
    }
}
