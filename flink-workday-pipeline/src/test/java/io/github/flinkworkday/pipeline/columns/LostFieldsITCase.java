package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.pipeline.testing.OnEachDestination;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Option.ALLOW_DELETES;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static org.assertj.core.api.Assertions.assertThat;

/** A field that the user may no longer see, or that has another alias now, on each destination. */
@OnEachDestination
class LostFieldsITCase extends PipelineTestBase {

    @ParameterizedTest
    @ValueSource(strings = {"primary_keys: Line_ID", "scd_type: SCD_TYPE_1"})
    void aHiddenFieldKeepsItsValuesUntilThatIsAllowed(String setting) {
        put("A 03-02 1", "B 03-03 2", "C 03-04 3");
        snapshot(setting);
        run();

        journal.hideColumn("Amount");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("would empty Amount in 3 of the 3 rows", "--allow-deletes");
        tryRun(FULL_REFRESH).expect(NEEDS_A_PERSON);
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-03 2", "C 03-04 3");
        run(ALLOW_DELETES);
        assertThat(rows()).containsExactly("A 03-02 null", "B 03-03 null", "C 03-04 null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"primary_keys: Line_ID", "scd_type: SCD_TYPE_1"})
    void aFieldOfAGroupIsGuardedByTheShareThatItLoses(String setting) {
        journal.addColumn(Column.group("Lines", Column.text("Account"), Column.decimal("Rate")));
        IntStream.range(0, 30).forEach(id -> put(id + " 03-02 1"));
        ratesFrom(0);
        snapshot(setting);
        run();

        ratesFrom(16);
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("would empty Lines.Rate in 16 of the 30 rows");

        ratesFrom(15);
        run();
        verify().expect(DONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRenamedMeasureStopsEveryNightUntilTheFileLeadsItHome(boolean hasXsd) {
        if (!hasXsd) {
            journal.enable(Quirk.NO_SCHEMA);
        }
        put("A 03-02 1", "B 03-09 2");
        incremental();
        run();
        journal.renameColumn("Amount", "Net");
        journal.put(ReportRow.of("Line_ID", "C", "Posted", day("03-10"), "Net", 3));

        for (int night = 0; night < 2; night++) {
            assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                    .contains("set column.Net.name: Amount", "column.Net.name: Net");
            clock.advance(Duration.ofDays(1));
        }
        incremental("column.Net.name: Amount");
        run();

        assertThat(rows()).containsExactly("A 03-02 1", "B 03-09 2", "C 03-10 3");
        assertThat(columns()).doesNotContain("Net");
        verify().expect(DONE);
    }

    @Test
    void aMeasureThatIsSplitAlreadyIsJoined() {
        put("A 03-02 1");
        incremental();
        run();
        journal.renameColumn("Amount", "Net");
        journal.put(
                ReportRow.of("Line_ID", "B", "Posted", day("03-05"), "Net", 2),
                ReportRow.of("Line_ID", "C", "Posted", day("03-09"), "Net", 3));
        incremental("column.Net.name: Net");
        run();
        assertThat(rows()).containsExactly("A 03-02 1", "B 03-05 null", "C 03-09 null");

        incremental("column.Net.name: Amount");
        run();

        assertThat(rows()).containsExactly("A 03-02 1", "B 03-05 2", "C 03-09 3");
        run();
        assertThat(asked()).containsExactly("03-09..03-10");
        verify().expect(DONE);
    }

    @Test
    void theSameFileGivesTheSameColumns() {
        journal.addColumn(Column.text("Company"))
                .addColumn(Column.text("xmin"))
                .addColumn(Column.text("rowid"))
                .putPrompt(Prompt.value("Org", "Company"));
        put("A 03-02 1");
        journal.update("A", "Company", "acme");
        snapshot("partition.company.prompt: Org", "partition.company.values: acme");

        assertThat(run().messages()).contains("Company is now Company_2");

        assertThat(columns()).contains("company", "Company_2", "xmin_2", "rowid_2");
    }

    private void ratesFrom(int firstId) {
        for (int id = 0; id < 30; id++) {
            journal.update(
                    String.valueOf(id),
                    "Lines",
                    List.of(ReportRow.of("Account", "6100", "Rate", id >= firstId ? 7 : null)));
        }
    }
}
