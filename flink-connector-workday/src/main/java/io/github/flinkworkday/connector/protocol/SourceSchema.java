package io.github.flinkworkday.connector.protocol;

import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.packing.GroupWriter;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.util.List;
import java.util.Map;

/** What a source says of its fields and prompts. */
@Internal
public interface SourceSchema {
    /** The type of a number, unless the caller chooses another. */
    LogicalType NUMBER = new DecimalType(38, 18);

    /** An instance's descriptor, and its ids by their types. */
    LogicalType INSTANCE =
            RowType.of(
                    new LogicalType[] {
                        VarCharType.STRING_TYPE,
                        new MapType(VarCharType.STRING_TYPE, VarCharType.STRING_TYPE)
                    },
                    new String[] {GroupWriter.DESCRIPTOR, GroupWriter.IDS});

    /** What a prompt takes. */
    enum PromptKind {
        DATE,
        DATE_TIME,
        INSTANCE,
        NUMBER,
        BOOLEAN,
        TEXT
    }

    default RowType columns() {
        return columns(IdColumns.NONE, NUMBER);
    }

    /**
     * With any ids, an instance is its descriptor, followed by a column for each of those ids that
     * it can have.
     */
    RowType columns(IdColumns ids, LogicalType number);

    /** These types of id as columns, wherever no field has such a column's name. */
    IdColumns idColumns(List<String> idTypes);

    /** In the source's order. Often empty although the source has prompts. */
    Map<String, PromptKind> promptTypes();

    /** False if {@link Connection#describePrompts} may tell more about the prompts. */
    boolean listsAllPrompts();
}
