package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;

import org.apache.iceberg.Schema;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds the tables of a lake. Opening one and asking it creates nothing. */
@Internal
public interface LakeCatalog extends AutoCloseable {
    /** The table as it is now. It need not exist. */
    TableVersion newest(TableName table) throws IOException;

    List<String> schemas() throws IOException;

    /** The tables of one of the {@link #schemas}, whoever wrote them. */
    List<TableName> namesIn(String schema) throws IOException;

    /** All tables, whoever wrote them. */
    default List<TableName> names() throws IOException {
        List<TableName> names = new ArrayList<>();
        for (String schema : schemas()) {
            names.addAll(namesIn(schema));
        }
        return names;
    }

    /**
     * Throws what a catalog or a store would answer to the creation of this table and the writing
     * of its files. It removes what it made for that.
     */
    void rehearseCreation(TableName table, Schema columns) throws IOException;

    @Override
    void close() throws IOException;
}
