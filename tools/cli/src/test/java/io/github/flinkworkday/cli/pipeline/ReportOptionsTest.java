package io.github.flinkworkday.cli.pipeline;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;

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
        assertThat(summary(run("--dry-run"), "update", "range")).isEqualTo(expected);
    }

    @Test
    void theEarlierDateIsTheStartOnTheDayThatIsGivenAndOnATieFromThenOn() {
        incrementalWith(List.of(UP_TO_TODAY, "From: 2026-03-20"));
        put("A 03-20 1", "B 03-22 1");

        run("--today", "2026-03-20");
        run("--today", "2026-03-25");

        assertThat(asked()).containsExactly("03-20..03-25");
        assertThat(rows()).containsExactly("A 03-20 1", "B 03-22 1");
    }

    @Test
    void oneOptionMaySetSeveralVariables() {
        pipeline(report(journal.url(), "${var.a}_${var.b}"));

        assertThat(run("--dry-run", "--var", "a=x,y,b=z").out()).contains("fin.x,y_z");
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
        assertThat(summary(run("--dry-run"), "range")).isEqualTo("2026-03-03 to 2026-03-10");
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

        assertThat(command("run").expect(2).err()).contains("p.yml, line ", message);
        assertThat(asked()).isEmpty();
    }

    @Test
    void anIncrementNeedsAKeyOrACursorColumn() {
        incremental("primary_keys: []", "sequence_by: []");

        assertThat(command("run").expect(2).err())
                .contains("p.yml, line ", "needs primary_keys, or in sequence_by");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            --table fin.jornal                | Did you mean 'fin.journal'?
            --to 2026-03-01                   | --to needs --from
            --from 03/01/2026                 | YYYY-MM-DD
            --from 2026-03-02 --to 2026-03-01 | is after
            --every 15                        | with its unit
            --every 15m --allow-deletes       | don't go with --every
            --every 15m --today 2026-03-01    | don't go with --every
            --full-refresh --sweep            | goes with neither
            --cluster localhost:1             | A cluster can't write to
            """)
    void wrongArgumentsAskNothing(String arguments, String message) {
        incremental();

        assertThat(command("run", arguments.split(" ")).expect(2).err()).contains(message);
        assertThat(tenant.requests()).isEmpty();
    }

    @Test
    void aWrongFlinkSettingIsNamed() {
        incremental();

        assertThat(command("run", "-D", "parallelism.default=x").expect(2).err())
                .contains("'x' for key 'parallelism.default'");
    }

    @Test
    void aUrlHasNoTargets() {
        assertThat(cli.run("run", journal.url(), "--target", "prod").expect(2).err())
                .contains("for a pipeline file, not for a URL");
    }

    @Test
    void twoReportsMayNotShareATable() {
        pipeline(report(journal.url(), "journal"), report(journal.url(), "JOURNAL"));
        assertThat(command("run").expect(2).err()).contains("also writes fin.JOURNAL");
    }

    @Test
    void missingCredentialsAreNamed() {
        snapshot();
        cli.set("WORKDAY_PASSWORD", "");
        assertThat(command("run").expect(2).err())
                .contains("Set WORKDAY_USERNAME and WORKDAY_PASSWORD");
    }
}
