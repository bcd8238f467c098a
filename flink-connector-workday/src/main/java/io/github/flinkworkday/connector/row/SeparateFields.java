package io.github.flinkworkday.connector.row;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The fields that are known to be no other spelling of a column, though their names may differ from
 * one only in letter case. Safe for several threads.
 */
@Internal
public final class SeparateFields {
    private final Set<String> keys = ConcurrentHashMap.newKeySet();

    /** Adds each listed field that has such a twin in its group. */
    public void addTwinsIn(RowType listed) {
        addTwinsIn("", listed);
    }

    public boolean contains(String path) {
        return keys.contains(keyOf(path));
    }

    public void add(String path) {
        keys.add(keyOf(path));
    }

    private void addTwinsIn(String prefix, LogicalType type) {
        if (!(type instanceof RowType)) {
            type.getChildren().forEach(element -> addTwinsIn(prefix, element));
            return;
        }
        Map<String, String> spellings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (RowType.RowField field : ((RowType) type).getFields()) {
            String twin = spellings.put(field.getName(), field.getName());
            if (twin != null) {
                add(prefix + twin);
                add(prefix + field.getName());
            }
            addTwinsIn(prefix + field.getName() + ".", field.getType());
        }
    }

    /** The groups on the way may be spelt as the table or as the report has them. */
    private static String keyOf(String path) {
        int name = path.lastIndexOf('.') + 1;
        return path.substring(0, name).toLowerCase(Locale.ROOT) + path.substring(name);
    }
}
