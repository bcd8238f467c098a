package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.connector.batch.ReportInspector;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.Request;
import io.github.flinkworkday.connector.cursor.WindowResult;

import org.apache.flink.table.data.RowData;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What one response says about a report's key and columns. It keeps no value but the keys. */
final class Sample {
    private final Set<String> empty;
    private final Set<List<Object>> keys = new HashSet<>();
    private long rows;
    private Range values = new Range(1, 0);

    private Sample(ReportTable table) {
        this.empty = new LinkedHashSet<>(table.layout.type.getFieldNames());
    }

    /** Makes the requests, with all checks of an update. */
    static Sample take(ReportInspector inspector, ReportTable table, List<Request> requests) {
        Sample sample = new Sample(table);
        List<String> names = table.layout.type.getFieldNames();
        for (Request request : requests) {
            WindowResult result =
                    inspector.read(
                            table,
                            request,
                            row -> {
                                sample.rows++;
                                sample.empty.removeIf(name -> !row.isNullAt(names.indexOf(name)));
                                sample.keys.add(
                                        table.layout.key.stream()
                                                .map(names::indexOf)
                                                .<Object>map(
                                                        at ->
                                                                RowData.createFieldGetter(
                                                                                table.layout.type
                                                                                        .getTypeAt(
                                                                                                at),
                                                                                at)
                                                                        .getFieldOrNull(row))
                                                .toList());
                            });
            sample.values = sample.values.span(result.values);
        }
        return sample;
    }

    long rows() {
        return rows;
    }

    /** The rows beyond the first of each key. */
    long repeats() {
        return rows - keys.size();
    }

    /** From the least to the greatest cursor value; empty if no row has one. */
    Range values() {
        return values;
    }

    Set<String> emptyColumns() {
        return empty;
    }
}
