package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;

/** How a warehouse numbers the rows of a table. */
@Internal
public interface Serials {
    /** The definition of a column that numbers the rows of a table about to be created. */
    String serialColumn(Session session, TableName table, String column);

    /** Draws a number, greater also than any that someone has put into the column by hand. */
    long nextSerial(Session session, TableName table, String column);

    /** Drops a table that has a {@link #serialColumn}, if it exists. */
    void dropWithSerial(Session session, TableName table);
}
