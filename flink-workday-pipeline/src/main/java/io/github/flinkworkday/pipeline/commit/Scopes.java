package io.github.flinkworkday.pipeline.commit;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;

import static java.util.Objects.requireNonNull;

/** Says in a destination's terms which stored rows a read speaks for. */
@Internal
public record Scopes(StagedColumns columns, UpdatePlan plan) {
    /** The rows that the read has seen, if they are still there. */
    public Scope covered() {
        ReportTable report = columns.report();
        Cursor cursor = report.rules.cursor;
        if (report.rules.isPartitioned()) {
            List<String> names =
                    report.rules.axes.stream().map(axis -> requireNonNull(axis.column)).toList();
            return Scope.among(
                    columns.names().of(names),
                    plan.partitions.stream()
                            .map(
                                    values ->
                                            IntStream.range(0, names.size())
                                                    .mapToObj(
                                                            i -> typed(names.get(i), values.get(i)))
                                                    .toList())
                            .toList());
        } else if (cursor == null || !cursor.hasColumn()) {
            // Nothing says which stored rows a hidden field puts within a range.
            return plan.coversUndated()
                    ? Scope.ALL
                    : Scope.among(columns.names().of(report.layout.key), List.of());
        }
        Range values = plan.covered(report.rules);
        Scope range =
                Scope.between(
                        columns.names().of(cursor.column()),
                        valueOf(cursor, values.first),
                        valueOf(cursor, values.last));
        // Without a key, each read brings all rows that have no date.
        return plan.coversUndated() || report.layout.key.isEmpty() ? range.withNulls() : range;
    }

    /** The rows that are not dated after the range. */
    public Scope notAfter() {
        Cursor cursor = requireNonNull(columns.report().rules.cursor);
        return !cursor.hasColumn()
                ? Scope.ALL
                : Scope.between(
                                columns.names().of(cursor.column()),
                                null,
                                valueOf(cursor, plan.covered(columns.report().rules).last))
                        .withNulls();
    }

    /** Null for an open end. */
    @Nullable
    static Object valueOf(Cursor cursor, long value) {
        return value == Long.MAX_VALUE ? null : StoredState.valueOf(cursor.timeline.point(value));
    }

    private Object typed(String column, String value) {
        RowType type = columns.report().layout.type;
        return type.getTypeAt(type.getFieldIndex(column)) instanceof DateType
                ? Point.parse(value, ZoneOffset.UTC).toDate(ZoneOffset.UTC)
                : value;
    }
}
