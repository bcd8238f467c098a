package io.github.flinkworkday.pipeline.filter;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Option.today;
import static org.assertj.core.api.Assertions.assertThat;

class RowFilterITCase extends PipelineTestBase {
    @BeforeEach
    void fill() {
        journal.addColumn(Column.text("Year"))
                .addColumn(Column.text("Date"))
                .addColumn(Column.text("From"))
                .addColumn(Column.dateTime("Changed"))
                .addColumn(Column.bool("Held"))
                .addColumn(Column.group("Lines", Column.text("Value")));
        put("A 2025-01-05 1", "B 2026-03-09 20");
        journal.update("A", "Memo", "O'Brien \\ 1")
                .update("A", "Year", "a")
                .update("A", "Date", "2025-01-05")
                .update("A", "From", "x")
                .update("A", "Changed", "2025-01-05T10:00:00Z")
                .update("A", "Held", "1")
                .update("A", "Lines", List.of(Map.of("Value", "v")));
    }

    @Test
    void conditionsAsDatabricksOrFlinkWritesThemHoldForTheRightRow() {
        String conditions =
                """
          EXTRACT(YEAR FROM Posted) = 2025 AND year = "a" AND CAST(date AS DATE) = posted AND YEAR(Posted) == 2025
          From = 'x' AND TIMESTAMPDIFF(YEAR, Posted, DATE '2026-1-6') = 1 AND FLOOR(Posted TO YEAR) = DATE'2025-01-01'
          Posted >= '2025-1-5' AND '2025-02' > Posted AND Posted BETWEEN '2025' AND '2025-01-05 10:00' AND Posted NOT IN ('2025-01-06', '2025-1-7')
          Amount IN (1L, 2.5BD) AND Amount < 1.5D AND Amount = '1' AND -Amount != -20 AND Held = 'true' AND Held <=> TRUE AND !(Amount > 1e1)
          Memo = 'O\\'Brien \\\\ 1' AND Memo = 'O''Brien ' r'\\ 1' AND REGEXP(Memo, '\\d$') AND Memo NOT LIKE '%\\_%' ESCAPE '\\' -- a comment
          Changed = '2025-01-05T10:00:00Z' AND Changed = TIMESTAMP '2025-01-05 02:00:00' AND Changed < '2025-01-05 11:00:01+01:00'
          Posted + INTERVAL 400 DAYS > date('2026-02-01') AND Posted < current_date() - INTERVAL '1' DAY AND Posted - INTERVAL '1 month' < to_date('2025-01-01')
          CASE WHEN year IS NOT NULL THEN amount ELSE 0 END = 1 AND lines[1].value IS NOT DISTINCT FROM 'v' AND TRIM(BOTH 'a' FROM year) = '' AND POSITION('B' IN memo) = 3
          """;
        pipeline(
                IntStream.range(0, 8)
                        .mapToObj(
                                i ->
                                        report(
                                                journal.url(),
                                                "t" + i,
                                                "row_filter: |\n  "
                                                        + conditions.lines().toList().get(i)))
                        .toArray(String[]::new));
        run();
        for (int i = 0; i < 8; i++) {
            assertThat(query("SELECT \"Line_ID\" FROM fin.t" + i))
                    .as(conditions.lines().toList().get(i))
                    .containsExactly("A");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
         Posted >= '01/05/2025'                     | position 11: '01/05/2025' is not a date
         COALESCE(Posted, Posted) IN ('2025-02-30') | position 30: '2025-02-30' is not a date
         Amount BETWEEN 1 AND '1,000'               | position 22: '1,000' is not a number
         Changed > CAST('noon' AS TIMESTAMP)        | position 16: 'noon' is not a time
         Memo = 'open                               | position 8: this quote is never closed
         (Amount > 1                                | position 1: this has no closing )
         Amount >                                   | row_filter must be a condition
         """)
    void anUnknownKindOfLiteralIsRefusedBeforeTheReportIsRead(String condition, String message) {
        snapshot("row_filter: |\n  " + condition);
        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("p.yml, line", message);
        assertThat(reportRequests()).isEmpty();
        assertThat(check().expect(WRONG_INPUT).text()).contains(message);
    }

    @Test
    void aConditionThatFailsOnARowSaysSo() {
        snapshot("row_filter: CAST(Year AS INT) = 1");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("row_filter can't be evaluated for a row", "TRY_CAST");
        snapshot("row_filter: TRY_CAST(Year AS INT) IS NULL");
        run();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "current_date()",
                "CURRENT_DATE",
                "CAST(now() AS DATE)",
                "CAST(localtimestamp AS DATE)",
                "CAST(current_timestamp() AS DATE)"
            })
    void todayIsThatOfTheRun(String today) {
        Report days = tenant.addReport(journalNamed("Days"));
        days.put(
                ReportRow.of("Line_ID", "then", "Posted", day("03-02")),
                ReportRow.of("Line_ID", "now", "Posted", day("03-10")));
        pipeline(report(days.url(), "days", "row_filter: Posted = " + today));

        run(today("2026-03-02"));
        assertThat(query("SELECT \"Line_ID\" FROM fin.days")).containsExactly("then");
        run();
        assertThat(query("SELECT \"Line_ID\" FROM fin.days")).containsExactly("now");
    }
}
