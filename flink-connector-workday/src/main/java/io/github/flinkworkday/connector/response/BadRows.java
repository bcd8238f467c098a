package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows that were set aside over several responses. One that more than one response shows counts
 * once.
 */
@Internal
public final class BadRows {
    private final List<BadRow> rows = new ArrayList<>();
    private final Map<BadRow, Integer> counts = new HashMap<>();

    /** Equal rows within one response are different rows of the report. */
    public void addAll(List<BadRow> ofOneResponse, ReportTable table) {
        Map<BadRow, Integer> inResponse = new HashMap<>();
        for (BadRow row : ofOneResponse) {
            if (inResponse.merge(row, 1, Integer::sum) > counts.getOrDefault(row, 0)) {
                counts.merge(row, 1, Integer::sum);
                rows.add(row);
            }
        }
        requireFewEnough(rows, table);
    }

    public List<BadRow> toList() {
        return List.copyOf(rows);
    }

    static void requireFewEnough(List<BadRow> rows, ReportTable table) {
        if (table.mostBadRows != null && rows.size() > table.mostBadRows) {
            throw Errors.data(
                            "Too many rows do not fit: more than %d would be set aside. For one, %s.",
                            table.mostBadRows, rows.get(0))
                    .inColumn(rows.get(0).column)
                    .withRemedy(Remedy.MEND_BAD_ROWS);
        }
    }
}
