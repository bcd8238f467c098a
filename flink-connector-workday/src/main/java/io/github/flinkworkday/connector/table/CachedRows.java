package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.row.FilledFields;
import io.github.flinkworkday.connector.upsert.OutputRows;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One load of a lookup join's table, by key and by the values that the join asks for. */
final class CachedRows {
    private static final int ALWAYS_ALLOWED_LOSS = 10;

    private final FilledFields fields;
    private final Map<String, BitSet> filledByKey = new HashMap<>();
    private final Map<List<Object>, List<RowData>> byJoinValues = new HashMap<>();

    CachedRows(
            Map<String, ReportRow> read,
            FilledFields fields,
            OutputRows output,
            RowData.FieldGetter[] joinColumns) {
        this.fields = fields;
        // Most rows have values in the same fields, and share one set of them.
        Map<BitSet, BitSet> shared = new HashMap<>();
        for (Map.Entry<String, ReportRow> version : read.entrySet()) {
            RowData row = output.convert(version.getValue());
            Object[] values = new Object[joinColumns.length];
            Arrays.setAll(values, i -> comparable(joinColumns[i].getFieldOrNull(row)));
            BitSet filled = fields.in(version.getValue().bytes, version.getValue().rowOffset());
            filledByKey.put(version.getKey(), shared.computeIfAbsent(filled, first -> first));
            byJoinValues
                    .computeIfAbsent(Arrays.asList(values), first -> new ArrayList<>(1))
                    .add(row);
        }
    }

    int size() {
        return filledByKey.size();
    }

    List<RowData> matching(GenericRowData wanted) {
        Object[] values = new Object[wanted.getArity()];
        Arrays.setAll(values, i -> comparable(wanted.getField(i)));
        return byJoinValues.getOrDefault(Arrays.asList(values), List.of());
    }

    /** A lost permission looks like rows that are gone, or like a field that is empty. */
    void refuseMassLossSince(CachedRows before, String table, double maxShare) {
        long lost =
                before.filledByKey.keySet().stream()
                        .filter(key -> !filledByKey.containsKey(key))
                        .count();
        if (exceeds(lost, before.size(), maxShare) || (lost > 0 && lost == before.size())) {
            throw refusal(lost + " of the " + before.size() + " rows", table);
        }
        for (int field = 0; field < fields.count(); field++) {
            refuseEmptied(before, field, table, maxShare);
        }
    }

    private void refuseEmptied(CachedRows before, int field, String table, double maxShare) {
        long filled = 0;
        long emptied = 0;
        boolean hasValues = false;
        for (Map.Entry<String, BitSet> row : filledByKey.entrySet()) {
            BitSet earlier = before.filledByKey.get(row.getKey());
            boolean hasValue = row.getValue().get(field);
            hasValues |= hasValue;
            if (earlier != null && earlier.get(field)) {
                filled++;
                emptied += hasValue ? 0 : 1;
            }
        }
        if (exceeds(emptied, filled, maxShare) || (emptied > 1 && !hasValues)) {
            throw refusal(
                    fields.path(field) + " in " + emptied + " of the " + filled + " rows", table);
        }
    }

    private static boolean exceeds(long lost, long outOf, double maxShare) {
        return lost > ALWAYS_ALLOWED_LOSS && lost > maxShare * outOf;
    }

    private static WorkdayException refusal(String loss, String table) {
        return Errors.of(
                WorkdayException.Kind.DELETES,
                "The report no longer shows %s that a lookup join had of %s. That is what it looks like when the integration user loses a permission. If the loss is real, start the job again; 'deletes.max-share' = '1' allows any.",
                loss,
                table);
    }

    /**
     * Flink's texts are not safe to compare from several threads, and its decimals hash by scale.
     */
    @Nullable
    private static Object comparable(@Nullable Object value) {
        if (value instanceof DecimalData) {
            return ((DecimalData) value).toBigDecimal().stripTrailingZeros();
        }
        return value instanceof StringData ? value.toString() : value;
    }
}
