package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.update.expression.Expression;
import io.github.flinkworkday.connector.update.expression.ExpressionContext;

import org.apache.flink.annotation.Internal;

import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

import static java.util.Objects.requireNonNull;

/** The dates of a partition column: every day, week or period's end between two expressions. */
@Internal
public final class DateSeries implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The distance from one date to the next. */
    public enum Step {
        DAY(0),
        WEEK(0),
        MONTH_END(1),
        QUARTER_END(3),
        YEAR_END(12);

        private final int months;

        Step(int months) {
            this.months = months;
        }

        /**
         * The date at a position of the series that begins on a day, or at the next period's end.
         */
        LocalDate at(LocalDate from, long position) {
            if (months == 0) {
                return from.plusDays(this == WEEK ? 7 * position : position);
            }
            int toPeriodEnd = Math.floorMod(-from.getMonthValue(), months);
            return YearMonth.from(from).plusMonths(toPeriodEnd + months * position).atEndOfMonth();
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final String column;
    private final Expression from;
    private final Expression to;
    private final Step step;
    private final ZoneId zone;

    public DateSeries(String column, Expression from, Expression to, Step step, ZoneId zone) {
        this.column = column;
        this.from = from;
        this.to = to;
        this.step = step;
        this.zone = zone;
    }

    List<String> on(Instant now) {
        ExpressionContext context = new ExpressionContext(now, zone, null);
        LocalDate first = requireNonNull(from.evaluate(context)).toDate(zone);
        LocalDate last = requireNonNull(to.evaluate(context)).toDate(zone);
        List<String> dates =
                LongStream.rangeClosed(0, Shape.MOST_PARTITIONS)
                        .mapToObj(position -> step.at(first, position))
                        .takeWhile(day -> !day.isAfter(last))
                        .map(LocalDate::toString)
                        .collect(Collectors.toList());
        if (dates.isEmpty() || dates.size() > Shape.MOST_PARTITIONS) {
            throw Errors.settings(
                    "From %s to %s there is %s. Change 'partition.%4$s.from', 'partition.%4$s.to' or 'partition.%4$s.every'.",
                    first,
                    last,
                    dates.isEmpty()
                            ? "no " + step
                            : "a " + step + " for over " + Shape.MOST_PARTITIONS + " partitions",
                    column);
        }
        return dates;
    }
}
