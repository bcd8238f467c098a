package io.github.flinkworkday.incremental.warehouse;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.sql.SQLException;
import java.util.Properties;

/** A kind of warehouse: how to reach one, and what is known of it without a driver. */
@Internal
public interface Engine extends Serializable {
    /**
     * @param url with its references resolved
     */
    Session connect(Warehouse warehouse, String url, Properties signIn) throws SQLException;

    /** Whether it runs within this process, so that jobs elsewhere can't reach it. */
    boolean isEmbedded();

    /** The schema that every warehouse of this kind starts with. */
    String defaultSchema();

    /** The form in which two names are equal if the warehouse takes them for the same. */
    String fold(String name);

    boolean takesColumnName(String name);

    /** The Maven coordinates of its JDBC driver. */
    String driver();
}
