package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.table.types.logical.RowType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class PartitionsTest {
    private static final Instant NOW = Instant.parse("2026-03-10T19:00:00Z");
    private static final RowType COLUMNS = Tables.columns("ID STRING, P STRING, D DATE, N INT");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            day         | 2026-03-08 |            | 2026-03-08 2026-03-09 2026-03-10
            week        | 2026-02-20 |            | 2026-02-20 2026-02-27 2026-03-06
            month-end   | 2023-12-31 | 2024-03-30 | 2023-12-31 2024-01-31 2024-02-29
            quarter-end | 2025-05-02 |            | 2025-06-30 2025-09-30 2025-12-31
            year-end    | 2024-12-01 |            | 2024-12-31 2025-12-31
            Month-End   | add_months(current_date, -1) | last_day(current_date) | 2026-02-28 2026-03-31
            """)
    void datesRunFromTheFirstStepToTheLast(String every, String from, String to, String dates) {
        Map<String, String> options =
                options(
                        "D.prompt=On;D.from="
                                + from
                                + ";D.every="
                                + every
                                + (to == null ? "" : ";D.to=" + to));

        assertThat(new Specification(options).axes.get(0).values(NOW))
                .containsExactly(dates.split(" "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            P.values=a                                         | 'partition.P.prompt' is missing
            P.prompt=A                                         | Set exactly one of 'partition.P.values', 'partition.P.from'
            P.prompt=A;P.value=a                               | one of [prompt, values, from
            P.prompt=A;P.values=a;P.to=2026-01-01              | needs 'partition.P.from' too
            D.prompt=A;D.from=2026-01-01                       | needs 'partition.D.every' too
            D.prompt=A;D.from=2026-01-01;D.every=month         | one of [day, week, month-end, quarter-end, year-end]
            D.prompt=A;D.from=current_offset();D.every=day     | partitions have no mark
            D.prompt=A;D.from=2026-01-01;D.to=2026-01-30;D.every=month-end | there is no month-end
            D.prompt=A;D.from=1000-01-01;D.every=day           | over 100000 partitions
            D.prompt=A;D.from=2000-01-01;D.every=day;P.prompt=B;P.from=2000-01-01;P.every=day | the limit is 100000
            D.prompt=A;D.values=January                        | cannot hold the value 'January'
            N.prompt=A;N.values=1                              | must be DATE or STRING
            p.prompt=A;p.values=1                              | Did you mean 'P'?
            P.prompt=A;P.values=a;D.prompt=A;D.values=2026-01-01 | which another option sets too
            P.prompt=A;P.values-from=hr.companies.ID           | 'partition.P.values-from' works only in a pipeline
            P.prompt=A;P.values=a;P.reread=1                   | 'partition.P.reread' works only in a pipeline
            split.prompt=A;split.values-from=hr.companies.ID   | 'split.values-from' works only in a pipeline
            P.prompt=A;P.values=a;split.prompt=B;split.values=b | one more partition column
            P.prompt=A;P.values=a;cursor.start-prompt=From     | either in partitions or along a cursor
            P.prompt=A;P.values=a;hash-columns=P;hash-secret=s | cannot be hashed
            """)
    void eachMistakeGetsOneClearMessage(String options, String message) {
        assertThatThrownBy(() -> ReportTable.standalone(options(options), COLUMNS, List.of()))
                .isInstanceOf(WorkdayException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aPipelineGetsTheColumnsAndChoosesThePartitions() {
        Map<String, String> options =
                options(
                        "Year.prompt=Y;Year.values-from=fin.periods.Year;Year.order-by=Start;Year.reread=2;Day.prompt=On;Day.from=2026-03-09;Day.every=day");
        ReportTable table = new ReportTable(options, Tables.columns("ID STRING"), List.of("ID"));
        UpdatePlan plan = table.shape.next(Progress.NONE, NOW);

        assertThat(table.keyIdentity()).startsWith("key (ID STRING, Day DATE, Year STRING)");
        assertThat(table.shape.axes)
                .extracting(axis -> Arrays.asList(axis.valuesFrom, axis.orderBy, axis.reread))
                .containsExactly(
                        Arrays.asList(null, null, 1), List.of("fin.periods.Year", "Start", 2));
        assertThat(plan.partitions).isEmpty();
        assertThatThrownBy(() -> new Update(1, table.shape, new WindowSizer(table.shape, 4), plan))
                .hasMessageContaining("nothing to ask for");
        assertThatThrownBy(() -> plan.withPartitions(List.of(List.of("2026-03-09", " "))))
                .hasMessageContaining("values is empty");
        assertThatThrownBy(
                        () ->
                                ReportTable.standalone(
                                        options("P.prompt=A;P.values=a"), COLUMNS, List.of("ID")))
                .hasMessageContaining("not in the primary key");
    }

    @Test
    void anUpdateOfRelease010GoesOnWithAllValuesOfTheSplitPrompt() {
        Shape shape = Tables.journal("split.prompt", "Company", "split.values", "a;b").shape;
        UpdatePlan stored =
                new UpdatePlan(
                        UpdatePlan.Kind.INCREMENT,
                        NOW,
                        Progress.NONE,
                        new Range(10, 14),
                        Map.of(),
                        List.of());
        Update update =
                new Update(
                        1,
                        shape,
                        new WindowSizer(shape, 4),
                        new UpdateState(stored, 10, List.of(), Map.of()));

        assertThat(update.hasWindow(NOW)).isTrue();
        assertThat(update.state().unread)
                .extracting(window -> window.partition)
                .containsExactly(List.of("a"), List.of("b"));
    }

    /** Were any step to look at all windows, this would take hours. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "P.prompt=A;P.values-from=s.t.c",
                "split.prompt=A;split.values-from=s.t.c;cursor.column=D;cursor.start-prompt=From;cursor.end-prompt=To;cursor.start=2026-03-06"
            })
    void anUpdateWalksThroughTheMostPartitions(String options) {
        Shape shape = new ReportTable(options(options), COLUMNS, List.of()).shape;
        List<List<String>> all =
                IntStream.range(0, Shape.MOST_PARTITIONS).mapToObj(i -> List.of("v" + i)).toList();
        Update update =
                new Update(
                        1,
                        shape,
                        new WindowSizer(shape, 4),
                        shape.next(Progress.NONE, NOW).withPartitions(all));
        for (long read = 0; update.hasWindow(NOW); read++) {
            assertThat(update.progress().mark).isNull();
            Window window = update.take();
            update.finish(window, new WindowResult(2, 0, window.units, read));
        }

        assertThat(update.shareRead()).isEqualTo(1);
        assertThat(update.rowsRead()).isEqualTo(2L * all.size());
        assertThat(update.partitionsRead().stream().map(partition -> partition.values).toList())
                .isEqualTo(all);
    }

    /** A key that starts with a column stands for one of its partition options. */
    private static Map<String, String> options(String settings) {
        Map<String, String> options = new HashMap<>(Map.of("url", Tables.URL));
        for (String setting : settings.split(";")) {
            String[] keyAndValue = setting.split("=");
            options.put(
                    (setting.matches("(split|cursor|hash).*") ? "" : "partition.") + keyAndValue[0],
                    keyAndValue[1]);
        }
        return options;
    }
}
