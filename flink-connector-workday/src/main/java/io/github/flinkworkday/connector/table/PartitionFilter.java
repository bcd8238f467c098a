package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.table.data.StringData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the partitions in which no row can meet a condition. */
final class PartitionFilter {
    private final List<String> columns;
    private final RowType rowType;
    private final Constants constants;

    PartitionFilter(ReportTable table, Constants constants) {
        this.columns = table.shape.partitionColumns();
        this.rowType = table.layout.type;
        this.constants = constants;
    }

    boolean excludes(ResolvedExpression condition, List<String> partition) {
        FunctionDefinition function = Conditions.functionOf(condition);
        List<ResolvedExpression> operands = condition.getResolvedChildren();
        if (function == BuiltInFunctionDefinitions.AND) {
            return operands.stream().anyMatch(operand -> excludes(operand, partition));
        }
        if (function == BuiltInFunctionDefinitions.OR) {
            return operands.stream().allMatch(operand -> excludes(operand, partition));
        }
        return IntStream.range(0, columns.size())
                .anyMatch(i -> excludes(condition, columns.get(i), partition.get(i)));
    }

    private boolean excludes(ResolvedExpression condition, String column, String value) {
        Optional<Conditions.Comparison> comparison = Conditions.comparison(condition, column);
        if (comparison.isEmpty()) {
            return false;
        }
        LogicalType type = rowType.getTypeAt(rowType.getFieldIndex(column));
        if (type.is(LogicalTypeRoot.DATE)) {
            return excludesDate(comparison.get(), value);
        }
        // A CHAR is padded, so its value is not the partition's text.
        return type.is(LogicalTypeRoot.VARCHAR) && excludesText(comparison.get(), value);
    }

    private boolean excludesDate(Conditions.Comparison comparison, String value) {
        Optional<Range> others = constants.valuesOf(comparison.other, LogicalTypeRoot.DATE);
        if (others.isEmpty()) {
            return false;
        }
        long day;
        try {
            day = LocalDate.parse(value).toEpochDay();
        } catch (DateTimeParseException e) {
            // A listed date may be spelled as Workday does, with an offset. It is then read.
            return false;
        }
        return IntStream.rangeClosed(
                        Long.compare(day, others.get().last), Long.compare(day, others.get().first))
                .noneMatch(comparison::holdsFor);
    }

    private static boolean excludesText(Conditions.Comparison comparison, String value) {
        if (!(comparison.other instanceof ValueLiteralExpression)) {
            return false;
        }
        return ((ValueLiteralExpression) comparison.other)
                .getValueAs(String.class)
                .map(other -> StringData.fromString(value).compareTo(StringData.fromString(other)))
                .map(order -> !comparison.holdsFor(order))
                .orElse(false);
    }
}
