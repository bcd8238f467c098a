package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.util.List;

/** Finds the tables of a lake. Opening one and asking it creates nothing. */
@Internal
public interface LakeCatalog extends AutoCloseable {
    /** The table as it is now. It need not exist. */
    TableVersion newest(TableName table) throws IOException;

    /** All tables, whoever wrote them. */
    List<TableName> names() throws IOException;

    @Override
    void close() throws IOException;
}
