package io.github.flinkworkday.connector.update.expression;

import io.github.flinkworkday.connector.error.WorkdayException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ExpressionTest {
    private static final ZoneId PACIFIC = ZoneId.of("America/Los_Angeles");
    private static final Instant NOW = Instant.parse("2026-03-09T06:45:00Z");
    private static final ExpressionContext FIRST_RUN = new ExpressionContext(NOW, PACIFIC, null);
    private static final ExpressionContext LATER_RUN =
            new ExpressionContext(NOW, PACIFIC, Point.of(LocalDate.parse("2026-02-12")));

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            current_date()                                         | 2026-03-08 | 2026-03-08
            { CURRENT_DATE( ) - interval 2 Days }                  | 2026-03-06 | 2026-03-06
            current_date() + INTERVAL '1' DAY - INTERVAL 3 DAY     | 2026-03-06 | 2026-03-06
            date_sub(current_date(), 7)                            | 2026-03-01 | 2026-03-01
            current_offset() - INTERVAL 1 DAY                      |            | 2026-02-11
            coalesce(current_offset(), date("2024-07-01"))         | 2024-07-01 | 2026-02-12
            date_sub(coalesce(current_offset(), current_offset(), date('2024-03-01')), 1) | 2024-02-29 | 2026-02-11
            2025-01-01                                             | 2025-01-01 | 2025-01-01
            2025-01-01-08:00 - INTERVAL 1 DAY                      | 2024-12-31 | 2024-12-31
            current_timestamp() - INTERVAL 90 MINUTES              | 2026-03-09T05:15:00Z | 2026-03-09T05:15:00Z
            (current_timestamp() - INTERVAL 1 DAY)                 | 2026-03-08T07:45:00Z | 2026-03-08T07:45:00Z
            timestamp('2026-01-01 10:00:00') + INTERVAL 1 HOUR     | 2026-01-01T19:00:00Z | 2026-01-01T19:00:00Z
            date(timestamp("2026-01-02T01:00:00Z"))                | 2026-01-01 | 2026-01-01
            current_date - INTERVAL 1 YEAR + INTERVAL 2 MONTHS     | 2025-05-08 | 2025-05-08
            date_add(Current  Date, -8)                            | 2026-02-28 | 2026-02-28
            add_months(2024-03-31, -1)                             | 2024-02-29 | 2024-02-29
            add_months(current timestamp, 9)                       | 2026-12-09T07:45:00Z | 2026-12-09T07:45:00Z
            last_day(date_sub(current_offset(), -1))               |            | 2026-02-28
            date_trunc('quarter', current_offset())                |            | 2026-01-01
            date_trunc("WEEK", current_date)                       | 2026-03-02 | 2026-03-02
            date_trunc('year', 2025-06-30)                         | 2025-01-01 | 2025-01-01
            date_trunc('month', current_timestamp)                 | 2026-03-01T08:00:00Z | 2026-03-01T08:00:00Z
            date_trunc('hour', current_timestamp)                  | 2026-03-09T06:00:00Z | 2026-03-09T06:00:00Z
            """)
    void evaluates(String text, String onFirstRun, String later) {
        Expression expression = Expression.parse("cursor.start", text);

        assertThat(Objects.toString(expression.evaluate(FIRST_RUN), null)).isEqualTo(onFirstRun);
        assertThat(expression.evaluate(LATER_RUN)).hasToString(later);
        assertThat(expression.usesOffset()).isEqualTo(text.contains("current_offset"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            curent_date()                        | 1  | Did you mean 'current_date'?
            {now()}                              | 2  | 'now' is not one of the functions
            current_offset                       | 15 | expected '(' but found the end
            current_date() - 1                   | 18 | expected INTERVAL
            current_date() - INTERVAL 1 WEEK     | 29 | expected YEAR, MONTH, DAY, HOUR or MINUTE but found 'WEEK'
            current_date() - INTERVAL 1.5 DAY    | 27 | a whole number
            date_sub(current_date(), x)          | 26 | a whole number
            date_trunc(current_date, 'month')    | 12 | expected one of [YEAR, QUARTER
            date("2025-02-30")                   | 6  | '2025-02-30' is neither a date
            date("01/02/2025")                   | 6  | YYYY-MM-DD
            date("2025-01-01)                    | 6  | expected a function
            coalesce(current_offset(),)          | 27 | expected a function
            current_date() current_date()        | 16 | or the end
            current_date() - INTERVAL 999999 DAY | 18 | outside the years
            """)
    void namesThePositionOfAMistake(String text, int position, String problem) {
        assertThatThrownBy(() -> Expression.parse("cursor.end", text))
                .isInstanceOf(WorkdayException.class)
                .hasMessageContainingAll("'cursor.end'", "position " + position + " ", problem);
    }

    @Test
    void refusesExpressionsPastTheLimits() {
        assertThatThrownBy(() -> Expression.parse("cursor.end", "(".repeat(100)))
                .hasMessageContaining("nested more than 64");
        assertThatThrownBy(() -> Expression.parse("cursor.end", "(".repeat(5000)))
                .hasMessageContaining("more than 4096 characters");
    }

    @Test
    void textOutsideBracesIsLiteral() {
        assertThat(new Template("prompt.P", "current_date()").render(FIRST_RUN))
                .isEqualTo("current_date()");
        assertThat(new Template("prompt.P", "{{a}} {current_date()}-08:00").render(FIRST_RUN))
                .isEqualTo("{a} 2026-03-08-08:00");
        assertThat(new Template("prompt.P", "{current_timestamp()}").render(FIRST_RUN))
                .isEqualTo("2026-03-08T23:45:00-07:00");
        assertThat(new Template("prompt.P", "x{current_offset()}").render(FIRST_RUN)).isNull();
        assertThatThrownBy(() -> new Template("prompt.P", "ab{nope()}"))
                .hasMessageContaining("position 4");
        assertThatThrownBy(() -> new Template("prompt.P", "ab{current_date()"))
                .hasMessageContainingAll("position 3", "never closed");
    }
}
