package io.github.flinkworkday.incremental.value;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Opens Flink's rows, arrays and maps. The parts stay in Flink's internal form, and may be null.
 */
@Internal
public final class NestedValues {
    private NestedValues() {}

    public static boolean isNested(LogicalType type) {
        return type instanceof RowType || type instanceof ArrayType || type instanceof MapType;
    }

    public static @Nullable Object field(RowType type, RowData row, int index) {
        if (row instanceof GenericRowData) {
            return ((GenericRowData) row).getField(index);
        }
        return row.isNullAt(index)
                ? null
                : RowData.createFieldGetter(type.getTypeAt(index), index).getFieldOrNull(row);
    }

    public static List<Object> elements(LogicalType elementType, ArrayData array) {
        if (array instanceof GenericArrayData && !((GenericArrayData) array).isPrimitiveArray()) {
            return Arrays.asList(((GenericArrayData) array).toObjectArray());
        }
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(elementType);
        List<Object> elements = new ArrayList<>(array.size());
        for (int i = 0; i < array.size(); i++) {
            elements.add(array.isNullAt(i) ? null : getter.getElementOrNull(array, i));
        }
        return elements;
    }

    /** Sorted by key, so that equal maps are stored alike. */
    public static Map<Object, Object> entries(MapType type, MapData map) {
        List<Object> keys = elements(type.getKeyType(), map.keyArray());
        List<Object> values = elements(type.getValueType(), map.valueArray());
        if (keys.contains(null)) {
            throw Storable.unfit("A map has a NULL key, which the warehouse cannot store.");
        }
        Map<Object, Object> entries =
                new TreeMap<>(
                        Comparator.comparing(
                                key -> Values.format(Storable.external(type.getKeyType(), key))));
        for (int i = 0; i < keys.size(); i++) {
            entries.put(keys.get(i), values.get(i));
        }
        return entries;
    }
}
