package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.job.SourceOffsets;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.DataType;

import javax.annotation.Nullable;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/**
 * A connector's source that is made again, with an offset, once the planner hands it a load's bound
 * on its cursor column. The planner does so through views, and only for the scans that the bound
 * limits, so the other side of a join is still read whole.
 */
final class OffsetSource
        implements ScanTableSource,
                SupportsFilterPushDown,
                SupportsProjectionPushDown,
                SupportsReadingMetadata {
    private final Function<Map<String, String>, DynamicTableSource> withOptions;
    private final String column;

    /** Null while the query is only planned. */
    private final @Nullable String low;

    /** What the planner has pushed down so far, to be done again to a new source. */
    private final List<Consumer<DynamicTableSource>> pushed;

    private DynamicTableSource source;

    private OffsetSource(
            Function<Map<String, String>, DynamicTableSource> withOptions,
            String column,
            @Nullable String low,
            List<Consumer<DynamicTableSource>> pushed,
            DynamicTableSource source) {
        this.withOptions = withOptions;
        this.column = column;
        this.low = low;
        this.pushed = new ArrayList<>(pushed);
        this.source = source;
    }

    /** {@code withOptions} makes the table's source, with these options over its own. */
    static DynamicTableSource of(
            Factory factory,
            DynamicTableFactory.Context context,
            Function<Map<String, String>, DynamicTableSource> withOptions) {
        DynamicTableSource source = withOptions.apply(Map.of());
        String column = context.getCatalogTable().getOptions().get(SourceOffsets.COLUMN);
        Optional<String> low = SourceOffsets.announced(context.getConfiguration());
        boolean takesOffset =
                factory.optionalOptions().stream()
                                .anyMatch(option -> option.key().equals(SourceOffsets.OFFSET))
                        && Arrays.stream(OffsetSource.class.getInterfaces())
                                .allMatch(ability -> ability.isInstance(source));
        if (takesOffset
                && column != null
                && context.getConfiguration().get(SourceOffsets.PLAN_ONLY)) {
            return new OffsetSource(withOptions, column.strip(), null, List.of(), source);
        }
        return takesOffset && column != null && low.isPresent()
                ? new OffsetSource(withOptions, column.strip(), low.get(), List.of(), source)
                : source;
    }

    @Override
    public Result applyFilters(List<ResolvedExpression> filters) {
        if (low == null) {
            // Without the load's offset, the source would judge the filters against the wrong
            // start.
            return Result.of(List.of(), filters);
        }
        filters.stream()
                .flatMap(filter -> lowerBound(filter).stream())
                .min(Values::compare)
                .ifPresent(
                        offset -> {
                            source =
                                    withOptions.apply(
                                            Map.of(SourceOffsets.OFFSET, offset.toString()));
                            pushed.forEach(step -> step.accept(source));
                        });
        pushed.add(fresh -> ((SupportsFilterPushDown) fresh).applyFilters(filters));
        return ((SupportsFilterPushDown) source).applyFilters(filters);
    }

    @Override
    public boolean supportsNestedProjection() {
        return ((SupportsProjectionPushDown) source).supportsNestedProjection();
    }

    @Override
    public void applyProjection(int[][] fields, DataType type) {
        push(any -> ((SupportsProjectionPushDown) any).applyProjection(fields, type));
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return ((SupportsReadingMetadata) source).listReadableMetadata();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType type) {
        push(any -> ((SupportsReadingMetadata) any).applyReadableMetadata(keys, type));
    }

    @Override
    public boolean supportsMetadataProjection() {
        return ((SupportsReadingMetadata) source).supportsMetadataProjection();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ((ScanTableSource) source).getChangelogMode();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return ((ScanTableSource) source).getScanRuntimeProvider(context);
    }

    @Override
    public DynamicTableSource copy() {
        return new OffsetSource(withOptions, column, low, pushed, source.copy());
    }

    @Override
    public String asSummaryString() {
        return source.asSummaryString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OffsetSource && source.equals(((OffsetSource) other).source);
    }

    @Override
    public int hashCode() {
        return source.hashCode();
    }

    private void push(Consumer<DynamicTableSource> step) {
        step.accept(source);
        pushed.add(step);
    }

    /** No row with a cursor value below this meets the condition. */
    private Optional<Object> lowerBound(Expression condition) {
        FunctionDefinition function = functionOf(condition);
        List<Expression> operands = new ArrayList<>(condition.getChildren());
        if (function == BuiltInFunctionDefinitions.AND
                || function == BuiltInFunctionDefinitions.OR) {
            operands.removeIf(
                    operand ->
                            functionOf(operand) == BuiltInFunctionDefinitions.IS_NULL
                                    && isCursor(operand.getChildren().get(0)));
            List<Object> bounds =
                    operands.stream()
                            .flatMap(operand -> lowerBound(operand).stream())
                            .collect(Collectors.toList());
            return function == BuiltInFunctionDefinitions.OR && bounds.size() < operands.size()
                    ? Optional.empty()
                    : bounds.stream().min(Values::compare);
        }
        boolean above =
                function == BuiltInFunctionDefinitions.GREATER_THAN
                        || function == BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL
                        || function == BuiltInFunctionDefinitions.EQUALS;
        return above
                        && isCursor(operands.get(0))
                        && operands.get(1) instanceof ValueLiteralExpression
                ? ((ValueLiteralExpression) operands.get(1))
                        .getValueAs(Object.class)
                        .filter(
                                bound ->
                                        isWithinLoad(
                                                bound, (ValueLiteralExpression) operands.get(1)))
                : Optional.empty();
    }

    /** A bound below the load's is a view's own, which says nothing of where the source starts. */
    private boolean isWithinLoad(Object bound, ValueLiteralExpression literal) {
        try {
            return Values.compare(
                            bound,
                            Values.parse(
                                    literal.getOutputDataType().getLogicalType(),
                                    requireNonNull(low),
                                    ZoneOffset.UTC))
                    >= 0;
        } catch (IncrementalLoadException ofAnotherType) {
            return false;
        }
    }

    private boolean isCursor(Expression operand) {
        return operand instanceof FieldReferenceExpression
                && ((FieldReferenceExpression) operand).getName().equals(column);
    }

    private static @Nullable FunctionDefinition functionOf(Expression expression) {
        return expression instanceof CallExpression
                ? ((CallExpression) expression).getFunctionDefinition()
                : null;
    }
}
