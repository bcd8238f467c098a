package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.commit.FlinkRows;

import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * What some rows say about a report's key and columns. It keeps the first of them, and the widest.
 */
final class Sample {
    /** A snapshot can have more keys than the heap holds. */
    static final int MOST_KEYS = 200_000;

    private static final int MOST_KEPT = 1000;
    private static final int MOST_KEPT_BYTES = 4 << 20;

    private final FlinkRows flink;
    private final List<RowData> kept = new ArrayList<>();
    @Nullable private UpdateStatus status;
    private long keptBytes;
    @Nullable private RowData widest;
    private int widestBytes;
    private final List<RowData.FieldGetter> key;
    private final Map<String, Integer> emptyPositions = new LinkedHashMap<>();
    private final Set<List<String>> keys = new HashSet<>();
    private long rows;

    Sample(RowType type, List<String> key) {
        this.flink = new FlinkRows(type);
        this.key =
                key.stream()
                        .map(type::getFieldIndex)
                        .map(at -> RowData.createFieldGetter(type.getTypeAt(at), at))
                        .toList();
        type.getFieldNames().forEach(name -> emptyPositions.put(name, type.getFieldIndex(name)));
    }

    void add(RowData row) {
        int bytes = flink.sizeInBytes(row);
        if (kept.size() < MOST_KEPT && keptBytes < MOST_KEPT_BYTES) {
            kept.add(flink.copy(row));
            keptBytes += bytes;
        } else if (bytes > widestBytes) {
            widest = flink.copy(row);
            widestBytes = bytes;
        }
        emptyPositions.values().removeIf(at -> !row.isNullAt(at));
        if (++rows <= MOST_KEYS) {
            // As text, since a field may hold on to the bytes of its whole row.
            keys.add(key.stream().map(field -> String.valueOf(field.getFieldOrNull(row))).toList());
        }
    }

    void end(UpdateStatus read) {
        status = read;
    }

    UpdateStatus status() {
        return requireNonNull(status);
    }

    long rows() {
        return rows;
    }

    long rowsWithKeysCompared() {
        return Math.min(rows, MOST_KEYS);
    }

    /** How many of the rows whose keys were compared repeat a key. */
    long repeats() {
        return rowsWithKeysCompared() - keys.size();
    }

    /** The least and the greatest cursor value, as far as the rows have any. */
    List<Point> bounds() {
        return status().bounds;
    }

    boolean spans(Point value) {
        return !bounds().isEmpty()
                && !value.isBefore(bounds().get(0))
                && !bounds().get(bounds().size() - 1).isBefore(value);
    }

    Set<String> emptyColumns() {
        return emptyPositions.keySet();
    }

    List<RowData> kept() {
        return Stream.concat(kept.stream(), Stream.ofNullable(widest)).toList();
    }
}
