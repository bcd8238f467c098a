package io.github.flinkworkday.pipeline.commit;

import io.github.flinkworkday.connector.update.Shape;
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

/** Says in a destination's terms which stored rows a read speaks for. */
@Internal
public record Scopes(StagedColumns columns, UpdatePlan plan) implements Shape.StoredRows<Scope> {
    /** The rows that the read has seen, if they are still there. */
    public Scope covered() {
        return columns.report().shape.speaksFor(plan, this);
    }

    /** The rows that are not dated after the range. */
    public Scope notAfter() {
        return columns.report().shape.notAfter(plan, this);
    }

    @Override
    public Scope all() {
        return Scope.ALL;
    }

    @Override
    public Scope none() {
        return Scope.among(columns.names().of(columns.report().layout.key), List.of());
    }

    @Override
    public Scope inPartitions(List<String> fields, List<List<String>> values) {
        return Scope.among(
                columns.names().of(fields),
                values.stream().map(partition -> typed(fields, partition)).toList());
    }

    @Override
    public Scope between(String field, @Nullable Point first, @Nullable Point last) {
        return Scope.between(
                columns.names().of(field), StoredState.valueOf(first), StoredState.valueOf(last));
    }

    @Override
    public Scope withUndated(Scope range) {
        return range.withNulls();
    }

    private List<Object> typed(List<String> fields, List<String> values) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> typed(fields.get(i), values.get(i)))
                .toList();
    }

    private Object typed(String field, String value) {
        RowType type = columns.report().layout.type;
        return type.getTypeAt(type.getFieldIndex(field)) instanceof DateType
                ? Point.parse(value, ZoneOffset.UTC).toDate(ZoneOffset.UTC)
                : value;
    }

    /** The rows that any of these reads of one cursor column has seen. */
    public static Scope covered(StagedColumns columns, List<UpdatePlan> plans) {
        return Scope.ranges(
                plans.stream().map(plan -> new Scopes(columns, plan).covered()).toList());
    }
}
