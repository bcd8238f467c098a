package io.github.flinkworkday.pipeline.commit;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.RowRowConverter;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/**
 * The pipeline's only use of the table runtime's internals, for which Flink has no public way
 * outside a table connector.
 */
@Internal
public final class FlinkRows {
    private final RowType type;
    private final RowDataSerializer serializer;

    public FlinkRows(RowType type) {
        this.type = type;
        this.serializer = new RowDataSerializer(type);
    }

    public static TypeInformation<RowData> typeInformation(RowType type) {
        return InternalTypeInfo.of(type);
    }

    /** A row of ordinary Java values, by name, in Flink's form. Those that it lacks are NULL. */
    RowData of(Row row) {
        RowRowConverter converter =
                RowRowConverter.create(TypeConversions.fromLogicalToDataType(type));
        converter.open(FlinkRows.class.getClassLoader());
        return converter.toInternal(row);
    }

    public int sizeInBytes(RowData row) {
        return serializer.toBinaryRow(row).getSizeInBytes();
    }

    /** A copy that shares no memory with the row. */
    public RowData copy(RowData row) {
        return serializer.toBinaryRow(row).copy();
    }
}
