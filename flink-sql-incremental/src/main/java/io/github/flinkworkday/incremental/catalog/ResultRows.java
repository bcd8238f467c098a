package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.load.LoadResult;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.types.Row;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;

import static java.util.stream.Collectors.joining;

/** What the procedures return: a row for each load. */
final class ResultRows {
    static final String TYPE =
            "ROW<table_name STRING, rows_read BIGINT, rows_inserted BIGINT, rows_updated BIGINT, rows_unchanged BIGINT, rows_deleted BIGINT, mark_before STRING, mark_after STRING, way STRING, warnings STRING>";

    private ResultRows() {}

    static Row[] of(List<LoadResult> results) {
        return results.stream()
                .map(
                        result ->
                                Row.of(
                                        result.table(),
                                        result.rowsRead(),
                                        result.rowsInserted(),
                                        result.rowsUpdated(),
                                        result.rowsUnchanged(),
                                        result.rowsDeleted(),
                                        describe(result.marksBefore()),
                                        describe(result.marksAfter()),
                                        result.way(),
                                        result.warnings().isEmpty()
                                                ? null
                                                : String.join(" ", result.warnings())))
                .toArray(Row[]::new);
    }

    private static @Nullable String describe(Map<String, Object> marks) {
        return marks.isEmpty()
                ? null
                : marks.entrySet().stream()
                        .map(mark -> label(mark.getKey()) + Values.format(mark.getValue()))
                        .collect(joining(", "));
    }

    /** Leaves out the names that no one gave. */
    private static String label(String dataflow) {
        return dataflow.equals(Dataflow.DEFAULT.toString())
                ? ""
                : dataflow.replaceFirst("\\." + Dataflow.DEFAULT_NAME + "\\z", "") + "=";
    }
}
