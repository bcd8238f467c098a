package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.OptionReader;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.log.Marks;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** The rule of which rows a load takes from one feed, given its mark. */
@Internal
public final class Increment {
    /** Stands for the cursor in the conditions. */
    public static final String CURSOR = "_incremental_cursor";

    private static final String C = FlinkSql.name(CURSOR);

    public final Feed feed;

    /** Null if there is no lower bound. */
    public final @Nullable Object low;

    public final boolean inclusive;
    private final LoadDefinition.OnNull onNull;

    public Increment(LoadDefinition load, Feed feed, Marks marks) {
        Object mark = load.isSnapshot() ? null : marks.of(feed.dataflow);
        this.feed = feed;
        this.low =
                mark == null || load.lookback == null
                        ? mark
                        : minus(mark, load.lookback, load.table);
        this.inclusive =
                load.inclusive != null
                        ? load.inclusive
                        : mayHaveLaterRowsAt(mark, load, feed, marks);
        this.onNull = load.onNull;
    }

    /**
     * More rows can come with the date or time of the mark. They are told from the loaded ones by
     * the key, or by comparing them with the rows that the table has of that time.
     */
    private static boolean mayHaveLaterRowsAt(
            @Nullable Object mark, LoadDefinition load, Feed feed, Marks marks) {
        if (mark instanceof LocalDate && load.mayReadAgain()) {
            return true;
        }
        // No two commits share a load time, and a person's mark leaves its own rows out.
        return mark instanceof Temporal
                && (load.mayReadAgain() || load.keepsRows())
                && !feed.goesByLoadTime()
                && marks.entry(feed.dataflow).filter(LogEntry::endsAtARow).isPresent();
    }

    public static List<Increment> of(LoadDefinition load, Marks marks) {
        return load.feeds.stream()
                .map(feed -> new Increment(load, feed, marks))
                .collect(Collectors.toList());
    }

    public static boolean anyHasMark(LoadDefinition load, Marks marks) {
        return !load.isSnapshot()
                && load.dataflows().stream().map(marks::of).anyMatch(Objects::nonNull);
    }

    /** The rows after the mark, and those without a cursor value unless they are to be skipped. */
    public String waiting() {
        String after = afterLow(C, Increment::compared);
        if (onNull == LoadDefinition.OnNull.SKIP) {
            return after;
        }
        return low == null ? "TRUE" : "(" + after + " OR " + C + " IS NULL)";
    }

    /**
     * The rows with a cursor value after the mark. {@code comparison} spells an operator and a
     * bound.
     */
    public String afterLow(String cursor, BiFunction<String, Object, String> comparison) {
        return low == null
                ? cursor + " IS NOT NULL"
                : comparison.apply(inclusive ? " >= " : " > ", low);
    }

    private static String compared(String operator, Object bound) {
        return FlinkSql.comparison(C, operator, bound);
    }

    /** The rows to load once the high bound is fixed; null if no waiting row had a cursor value. */
    public String upTo(@Nullable Object high) {
        boolean loadsNulls = onNull == LoadDefinition.OnNull.LOAD;
        if (high == null) {
            return loadsNulls ? C + " IS NULL" : "FALSE";
        }
        String belowHigh = compared(" <= ", high);
        if (loadsNulls) {
            return waiting() + " AND (" + belowHigh + " OR " + C + " IS NULL)";
        }
        return low == null ? belowHigh : afterLow(C, Increment::compared) + " AND " + belowHigh;
    }

    /** Refuses a lookback that does not suit the cursor, before there is a mark to try it on. */
    static void checkLookback(LoadDefinition load, LogicalType cursorType) {
        if (load.lookback != null) {
            minus(
                    cursorType.is(LogicalTypeFamily.NUMERIC)
                            ? BigDecimal.ZERO
                            : cursorType.is(LogicalTypeFamily.DATETIME) ? LocalDate.EPOCH : "",
                    load.lookback,
                    load.table);
        }
    }

    private static Object minus(Object mark, String lookback, TableName table) {
        if (mark instanceof String) {
            throw invalid(
                    "'load.lookback' of %s cannot be subtracted from a cursor that is text.",
                    table);
        }
        try {
            return mark instanceof Number
                    ? minus(new BigDecimal(mark.toString()), new BigDecimal(lookback))
                    : minus(mark, OptionReader.duration(lookback));
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw invalid(
                    "'load.lookback' of %s is '%s'. For this cursor it must be %s.",
                    table,
                    lookback,
                    mark instanceof Number
                            ? "a positive number, such as 1000"
                            : "a duration with its unit, such as 3 days or 90 min");
        }
    }

    private static BigDecimal minus(BigDecimal mark, BigDecimal distance) {
        if (distance.signum() < 0
                || distance.precision() - distance.scale() > DecimalType.MAX_PRECISION
                || distance.scale() > DecimalType.MAX_PRECISION) {
            throw new IllegalArgumentException();
        }
        return mark.subtract(distance).setScale(mark.scale(), RoundingMode.FLOOR);
    }

    private static Object minus(Object mark, Duration distance) {
        if (mark instanceof LocalDate) {
            return ((LocalDate) mark).atStartOfDay().minus(distance).toLocalDate();
        }
        return mark instanceof Instant
                ? ((Instant) mark).minus(distance)
                : ((LocalDateTime) mark).minus(distance);
    }
}
