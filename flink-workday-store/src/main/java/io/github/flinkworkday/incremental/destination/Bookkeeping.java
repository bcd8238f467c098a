package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;

/** The columns that commits fill themselves. */
@Internal
public final class Bookkeeping {
    public static final String LOADED_AT = "_loaded_at";
    public static final String DELETED_AT = "_deleted_at";
    public static final String START_AT = "__START_AT";
    public static final String END_AT = "__END_AT";

    /** The type of all four. */
    public static final LogicalType TYPE = new LocalZonedTimestampType(6);

    private Bookkeeping() {}
}
