package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.value.NestedValues;
import io.github.flinkworkday.incremental.value.RowName;
import io.github.flinkworkday.incremental.warehouse.BulkWriter;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/**
 * Writes rows through DuckDB's appender, in one transaction. Without it, each 2,048 rows would go
 * through the write-ahead log, and be compressed again at each checkpoint. Only very wide rows are
 * committed as they come, since 2,048 of them would wait outside DuckDB's memory limit.
 */
final class DuckDbAppendWriter implements BulkWriter {
    private final Session session;
    private final DuckDBAppender appender;
    private final DuckDbNative duckDb;
    private final RowType type;

    private final DuckDbVector[] columns;
    private final Function<RowData, RowName> naming;
    private final boolean ownsTransaction;
    private Session.Step transaction;
    private int rows;
    private long bytes;

    DuckDbAppendWriter(
            Session session, String database, TableName table, RowType type, List<String> key)
            throws SQLException {
        DuckDbNative.requireKnown(session.strings("SELECT version()").get(0));
        this.session = session;
        this.type = type;

        this.columns =
                type.getChildren().stream().map(DuckDbVector::of).toArray(DuckDbVector[]::new);
        this.naming = RowName.of(type, key);
        this.ownsTransaction = !session.isInTransaction();
        this.transaction = session.begin();
        this.appender =
                session.connection()
                        .unwrap(DuckDBConnection.class)
                        .createAppender(database, table.schema(), table.name());
        this.duckDb = new DuckDbNative(appender);
    }

    @Override
    public void write(RowData row) throws SQLException {
        for (int i = 0; i < columns.length; i++) {
            try {
                bytes += columns[i].add(NestedValues.field(type, row, i));
            } catch (IncrementalLoadException e) {
                throw naming.apply(row).blame(type.getFieldNames().get(i), e);
            }
        }
        rows++;
        if (bytes >= DuckDbMemory.WIDE_GROUP_BYTES) {
            storeWideRows();
        } else if (rows == DuckDbMemory.VECTOR_ROWS) {
            store();
        }
    }

    @Override
    public void finish() throws SQLException {
        if (rows > 0) {
            store();
        }
        appender.close();
        transaction.keep();
    }

    @Override
    public void discard() {
        try {
            appender.close();
        } catch (SQLException e) {
            throw session.failure(e);
        } finally {
            if (ownsTransaction) {
                transaction.close();
            }
        }
    }

    private void store() throws SQLException {
        for (int i = 0; i < columns.length; i++) {
            columns[i].moveTo(duckDb, duckDb.column(i));
        }
        duckDb.append(rows);
        rows = 0;
        bytes = 0;
    }

    private void storeWideRows() throws SQLException {
        long rowBytes = bytes / rows;
        store();
        if (ownsTransaction) {
            DuckDbMemory.expectWideRows(session, rowBytes);
            transaction.keep();
            transaction = session.begin();
        }
    }
}
