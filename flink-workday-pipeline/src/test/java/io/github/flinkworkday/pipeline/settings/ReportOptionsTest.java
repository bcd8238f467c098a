package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Fact.RANGE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Option.DRY_RUN;
import static io.github.flinkworkday.pipeline.testing.Option.today;
import static org.assertj.core.api.Assertions.assertThat;

class ReportOptionsTest extends PipelineTestBase {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            From: 2026-03-02; To: { current_date() }                  | increment 2026-03-02 to 2026-03-10
            To: 2026-03-04-08:00; From: 2026-03-02-08:00              | increment 2026-03-02 to 2026-03-04
            From: { current_date() - INTERVAL 2 DAYS }; Company: 0100 | increment 2026-03-08 to 2026-03-10
            From: { current_date() + INTERVAL 1 DAY }; To: { current_date() } | increment 2026-03-10 to 2026-03-11
            From: { current_timestamp() - INTERVAL 1 HOUR }           | increment 2026-03-10
            As_Of: { current_timestamp() }                            | snapshot all
            As_Of: { current_date() }                                 | snapshot all
            As_Of: 2026-01-01                                         | snapshot all
            """)
    void tellsTheModeFromTheParameters(String parameters, String expected) {
        incrementalWith(List.of(parameters.split("; ")), "xsd.unlisted: Company;As_Of");
        assertThat(run(DRY_RUN).summary(UPDATE, RANGE)).isEqualTo(expected);
    }

    @Test
    void theEarlierDateIsTheStartOnTheDayThatIsGivenAndOnATieFromThenOn() {
        incrementalWith(List.of(UP_TO_TODAY, "From: 2026-03-20"));
        put("A 03-20 1", "B 03-22 1");

        run(today("2026-03-20"));
        run(today("2026-03-25"));

        assertThat(asked()).containsExactly("03-20..03-25");
        assertThat(rows()).containsExactly("A 03-20 1", "B 03-22 1");
    }

    @Test
    void expressionsMayStandInTheUrl() {
        pipeline(
                report(
                        journal.url()
                                + "&From={coalesce(current_offset(),date(\"2026-03-03\"))}&To={current_date()}",
                        "journal",
                        "primary_keys: Line_ID",
                        "sequence_by: Posted"));
        assertThat(run(DRY_RUN).summary(RANGE)).isEqualTo("2026-03-03 to 2026-03-10");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
            Other: { current_dat() }      | scd_type: 1            | line 21: 'Other' has a mistake at position
            Other: current_date()         | scd_type: 1            | line 21: The value of Other would be sent as it stands
            Other: 2026-01-01             | scd_type: 1            | Several parameters are dates
            Other: x                      | cursor.lokback: 3 d    | Unknown option cursor.lokback. Did you mean 'cursor.lookback'?
            Other: x                      | cursor.lookback: 3     | duration with its unit
            Other: current_timestamp()    | scd_type: 1            | line 21: The value of Other would be sent as it stands
            Other: x                      | time-zone: Pacific     | must be a zone such as
            Other: x                      | deletes.mode: gentle   | must be hard or soft
            Other: x                      | scan.poll-interval: 1m | Use run --every
            Other: x                      | primary_keys: LineID   | Did you mean 'Line_ID'?
            Other: x                      | sequence_by: Amount    | The cursor must be a date
            Other: x                      | exclude_columns: Posted | which the key or sequence_by needs
            """)
    void aMistakeIsNamedBeforeAnyReportRuns(String parameter, String line, String message) {
        incrementalWith(List.of(FROM_MARCH, UP_TO_TODAY, parameter), line);

        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("p.yml, line ", message);
        assertThat(asked()).isEmpty();
    }

    @Test
    void anIncrementNeedsAKeyOrACursorColumn() {
        incremental("primary_keys: []", "sequence_by: []");

        assertThat(tryRun().expect(WRONG_INPUT).messages())
                .contains("p.yml, line ", "needs primary_keys, or in sequence_by");
    }

    @Test
    void twoReportsMayNotShareATable() {
        pipeline(report(journal.url(), "journal"), report(journal.url(), "JOURNAL"));
        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("also writes fin.JOURNAL");
    }

    @Test
    void missingCredentialsAreNamed() {
        snapshot();
        environment.put("WORKDAY_PASSWORD", "");
        assertThat(tryRun().expect(WRONG_INPUT).messages())
                .contains("Set WORKDAY_USERNAME and WORKDAY_PASSWORD");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
      column.Amuont.name: x | Did you mean
      column.Amount.typ: INT | column.<field>.type
      column.Amount.type: MONEY | must be a type of Flink SQL
      column.Amount.name: x&column.Memo.name: X | that name is taken
      column.Amount.name: _loaded_at | that name is taken, reserved
      columns.decimal: STRING | a type of numbers
      columns.ids: WID | xml
      child-views: true | needs primary_keys
      partition.p.prompt: To&partition.p.values: a&hash-columns: p&hash-secret: ${env:WORKDAY_PASSWORD} | hash
            on-bad-row: skip | fail or set-aside
            partition.p.prompt: To&partition.p.values: a&deletes.sweep-interval: 7 d | has partitions
      partition.Memo.prompt: To&partition.Memo.values: a | would take the place of the report's field
      partition.p.prompt: To&partition.p.values-from: fin.journal.Memo | goes round in a circle
      partition.p.prompt: To&partition.p.values-from: Memo | takes schema.table.column
      """)
    void aWrongOptionIsRefusedBeforeTheReportIsRun(String options, String words) {
        snapshot(options.split("&"));
        assertThat(tryRun().expect(WRONG_INPUT).messages()).contains("p.yml", words);
        assertThat(reportRequests()).isEmpty();
    }
}
