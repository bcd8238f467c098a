package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.table.types.logical.LogicalType;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/** Judges how today's fields differ from the columns that the table has. */
record Drift(PipelineTable table, Map<String, LogicalType> stored) {
    /** Stops before any row is read, where the commit would stop after the last. */
    void requireTypesFit(Map<String, LogicalType> selected) {
        selected.forEach(
                (name, type) -> {
                    LogicalType old = stored.get(name);
                    if (old != null
                            && Widening.common(old, type).isEmpty()
                            && !Widening.gainsDecimals(old, type)) {
                        throw ExplainedException.needsAPerson(
                                "The column %s is %s in the table, but is now %s. Nothing was changed. %s"
                                        .formatted(
                                                name,
                                                old.asSummaryString(),
                                                type.asSummaryString(),
                                                table.fullRefreshAdvice()));
                    }
                });
    }

    /** The columns that stay wider than the file asks for. */
    List<String> wider(Map<String, LogicalType> selected) {
        return selected.keySet().stream()
                .filter(
                        name -> {
                            LogicalType type = requireNonNull(selected.get(name));
                            LogicalType old = stored.get(name);
                            return old != null
                                    && type.getChildren().isEmpty()
                                    && !Widening.holds(type, old)
                                    && !(Widening.common(old, type).isEmpty()
                                            && Widening.gainsDecimals(old, type));
                        })
                .toList();
    }

    boolean changesAType(Map<String, LogicalType> selected) {
        return selected.entrySet().stream()
                .anyMatch(
                        field ->
                                !stored.getOrDefault(field.getKey(), field.getValue())
                                        .copy(true)
                                        .equals(field.getValue().copy(true)));
    }

    /** The stored columns that are not among these. */
    Set<String> besides(Set<String> read) {
        Set<String> kept = new LinkedHashSet<>(stored.keySet());
        kept.removeIf(name -> NamedColumns.find(name, read).isPresent());
        return kept;
    }

    static void refuseNew(List<String> paths) {
        if (!paths.isEmpty()) {
            throw ExplainedException.needsAPerson(
                    "The report has fields that the table lacks, and columns.on-new is fail: %s. Nothing was changed. To load one, give it a column.<field>.name under options; to leave it out, add it to exclude_columns."
                            .formatted(String.join(", ", paths)));
        }
    }
}
