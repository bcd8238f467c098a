package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

import static org.apache.flink.table.types.logical.LogicalTypeRoot.DATE;
import static org.apache.flink.table.types.logical.LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE;

/**
 * Works out what a date or instant that depends on no row can be: days since 1970 for a date, and
 * milliseconds for an instant. Flink reads its own clock for the query, so the answer is a range.
 */
final class Constants {
    /** How far Flink's reading of the clock may lie from ours. */
    private static final Duration CLOCK_MARGIN = Duration.ofMinutes(10);

    /** A streaming query reads the clock for each row, for as long as it runs. */
    private static final Duration LONGEST_RUN = Duration.ofDays(3_650);

    private static final long MILLIS_PER_DAY = Duration.ofDays(1).toMillis();

    private final Range now;
    private final ZoneId zone;

    private Constants(Instant planned, Duration ahead, ZoneId zone) {
        this.now =
                new Range(
                        planned.minus(CLOCK_MARGIN).toEpochMilli(),
                        planned.plus(ahead).toEpochMilli());
        this.zone = zone;
    }

    /** For a query that is being planned under these settings. */
    static Constants of(ReadableConfig settings, Instant planned) {
        boolean batch = settings.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        String zone = settings.get(TableConfigOptions.LOCAL_TIME_ZONE);
        return new Constants(
                planned,
                batch ? CLOCK_MARGIN : LONGEST_RUN,
                zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
                        ? ZoneId.systemDefault()
                        : ZoneId.of(zone));
    }

    /** Empty if the expression is of another type, or not understood. */
    Optional<Range> valuesOf(ResolvedExpression expression, LogicalTypeRoot type) {
        if (typeOf(expression) != type) {
            return Optional.empty();
        }
        if (expression instanceof ValueLiteralExpression) {
            return literal((ValueLiteralExpression) expression)
                    .map(value -> new Range(value, value));
        }
        return expression instanceof CallExpression
                ? call((CallExpression) expression, type)
                : Optional.empty();
    }

    private static Optional<Long> literal(ValueLiteralExpression literal) {
        return typeOf(literal) == DATE
                ? literal.getValueAs(LocalDate.class).map(LocalDate::toEpochDay)
                : literal.getValueAs(Instant.class).map(Instant::toEpochMilli);
    }

    private Optional<Range> call(CallExpression call, LogicalTypeRoot type) {
        FunctionDefinition function = call.getFunctionDefinition();
        List<ResolvedExpression> operands = call.getResolvedChildren();
        if (function == BuiltInFunctionDefinitions.CURRENT_DATE) {
            return Optional.of(map(now, this::dayOf));
        }
        if (function == BuiltInFunctionDefinitions.CURRENT_TIMESTAMP
                || function == BuiltInFunctionDefinitions.NOW) {
            return Optional.of(now);
        }
        if (function == BuiltInFunctionDefinitions.CAST) {
            return cast(operands.get(0), type);
        }
        boolean subtracts = function == BuiltInFunctionDefinitions.MINUS;
        if (!subtracts && function != BuiltInFunctionDefinitions.PLUS) {
            return Optional.empty();
        }
        Optional<LongUnaryOperator> shift = shift(operands.get(1), subtracts ? -1 : 1, type);
        return shift.isEmpty()
                ? Optional.empty()
                : valuesOf(operands.get(0), type).map(values -> map(values, shift.get()));
    }

    /** A cast between instants may cut a fraction off, and is left alone. */
    private Optional<Range> cast(ResolvedExpression operand, LogicalTypeRoot type) {
        if (type != DATE) {
            return valuesOf(operand, DATE).map(days -> map(days, this::startOf));
        }
        return typeOf(operand) == DATE
                ? valuesOf(operand, DATE)
                : valuesOf(operand, TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                        .map(millis -> map(millis, this::dayOf));
    }

    /**
     * Only shifts that keep values in their order. Months do not, for the hours of a month's last
     * days.
     */
    private static Optional<LongUnaryOperator> shift(
            ResolvedExpression interval, int sign, LogicalTypeRoot type) {
        if (!(interval instanceof ValueLiteralExpression)
                || ((ValueLiteralExpression) interval).isNull()) {
            return Optional.empty();
        }
        ValueLiteralExpression literal = (ValueLiteralExpression) interval;
        if (typeOf(interval) == LogicalTypeRoot.INTERVAL_YEAR_MONTH && type == DATE) {
            long months = sign * literal.getValueAs(Period.class).orElseThrow().toTotalMonths();
            return Optional.of(day -> LocalDate.ofEpochDay(day).plusMonths(months).toEpochDay());
        }
        if (typeOf(interval) != LogicalTypeRoot.INTERVAL_DAY_TIME) {
            return Optional.empty();
        }
        long millis = sign * literal.getValueAs(Duration.class).orElseThrow().toMillis();
        long unit = type == DATE ? MILLIS_PER_DAY : 1;
        return millis % unit == 0 ? Optional.of(value -> value + millis / unit) : Optional.empty();
    }

    private long dayOf(long millis) {
        return LocalDate.ofInstant(Instant.ofEpochMilli(millis), zone).toEpochDay();
    }

    private long startOf(long day) {
        return LocalDate.ofEpochDay(day).atStartOfDay(zone).toInstant().toEpochMilli();
    }

    private static Range map(Range values, LongUnaryOperator rising) {
        return new Range(rising.applyAsLong(values.first), rising.applyAsLong(values.last));
    }

    private static LogicalTypeRoot typeOf(ResolvedExpression expression) {
        return expression.getOutputDataType().getLogicalType().getTypeRoot();
    }
}
