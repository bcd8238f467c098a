package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Raw;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.SET_ASIDE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATED;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static org.assertj.core.api.Assertions.assertThat;

/** A row that was set aside stays listed until it has arrived, or is known to be gone. */
class RejectsITCase extends PipelineTestBase {
    private static final String TOO_FINE = "0.1234567890123456789";

    @Test
    void aRowThatIsMendedAndDatedAnewArrives() {
        setAside();

        put("B 03-04 2");
        run();

        assertThat(rows()).containsExactly("A 03-09 1", "B 03-04 2");
        assertThat(listed()).isEmpty();
    }

    @Test
    void aRowThatIsMendedInPlaceCostsOnlyItsDay() {
        setAside();

        put("B 03-03 2");
        run();

        assertThat(asked()).containsExactly("03-09..03-10", "03-03..03-03");
        assertThat(listed()).isEmpty();
    }

    @Test
    void aRowThatMovesAndIsStillBadStaysListedUntilItIsDeleted() {
        setAside();

        put("B 03-05 " + TOO_FINE);
        run();
        assertThat(listed()).containsExactly("Amount");

        journal.delete("B");
        run();
        assertThat(listed()).isEmpty();
    }

    @Test
    void aSearchThatFailsForgetsNothing() {
        setAside("http.max-retries: 0");
        put("B 03-04 2");
        tenant.faults()
                .when(request -> "2026-03-01".equals(request.parameter("From")), Fault.status(403));

        tryRun().expect(NEEDS_A_PERSON);

        assertThat(listed()).containsExactly("Amount");
    }

    @Test
    void withoutAKeyTheWholeReportIsSearchedToo() {
        setAside("primary_keys: []", "deletes.sweep-range: all");
        put("B 03-04 2");

        assertThat(run().messages()).contains("may have moved");

        assertThat(rows()).containsExactly("A 03-09 1", "B 03-04 2");
        assertThat(listed()).isEmpty();
    }

    @Test
    void aRowThatIsMendedIntoAnOldPartitionArrives() {
        journal.addColumn(Column.text("Period")).putPrompt(Prompt.value("Period", "Period"));
        put("A 03-01 1", "B 03-01 " + TOO_FINE);
        journal.update("A", "Period", "2026-03-01").update("B", "Period", "2026-03-10");
        snapshot(
                "on-bad-row: set-aside",
                "deletes.sweep-range: all",
                "partition.day.prompt: Period",
                "partition.day.from: 2026-03-01",
                "partition.day.every: day");
        run();
        assertThat(listed()).containsExactly("Amount");

        journal.update("B", "Amount", 2).update("B", "Period", "2026-03-02");
        run();

        assertThat(rows()).containsExactly("A 03-01 1", "B 03-01 2");
        assertThat(listed()).isEmpty();
    }

    @Test
    void aBadRowKeepsItsVersionInAFilteredHistoryOfPartitions() {
        String[] file = {
            "primary_keys: Line_ID",
            "scd_type: SCD_TYPE_2",
            "row_filter: Amount < 100",
            "deletes.mode: soft",
            "on-bad-row: set-aside",
            "hash-columns: Line_ID",
            "hash-secret: ${env:WORKDAY_PASSWORD}",
            "partition.day.prompt: To",
            "partition.day.from: 2026-03-09",
            "partition.day.every: day",
            "columns.naming: snake_case"
        };
        Supplier<List<String>> versions =
                () ->
                        query(
                                "SELECT day, CAST(amount AS int), \"__END_AT\" IS NULL FROM fin.journal ORDER BY 1, 2");
        put("A 03-01 1", "B 03-10 2");
        snapshot(file);
        run();
        journal.update("A", "Amount", Raw.text("n/a"));
        put("B 03-10 200");
        assertThat(run(SWEEP).summary(DELETED, SET_ASIDE)).isEqualTo("1 2");
        assertThat(versions.get()).containsExactly("03-09 1 true", "03-10 1 true", "03-10 2 false");
        put("A 03-01 3");
        assertThat(run().summary(REQUESTS, UPDATED, SET_ASIDE)).isEqualTo("2 2 0");
        assertThat(versions.get())
                .containsExactly(
                        "03-09 1 false",
                        "03-09 3 true",
                        "03-10 1 false",
                        "03-10 2 false",
                        "03-10 3 true");
    }

    @Test
    void aRowWithNeitherKeyNorUsableDateStaysSetAsideUntilItIsMended() {
        put("A 03-09 1", "B 03-02 2");
        // The prompts filter the true date, and the column shows a spoilt one.
        journal.addColumn(Column.date("Shown"))
                .update("A", "Shown", day("03-09"))
                .update("B", "Shown", Raw.text("20260-03-02"));
        incremental("primary_keys: []", "sequence_by: Shown", "on-bad-row: set-aside");
        run();
        assertThat(run().summary(SET_ASIDE)).isEqualTo("1");
        journal.update("B", "Shown", day("03-02"));
        assertThat(run().summary(SET_ASIDE)).isEqualTo("0");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-02 2");
    }

    @Test
    void aFullRefreshKeepsTheStoredVersionOfABadRowUnlessItChangesTypes() {
        put("A 03-09 1", "B 03-02 2000");
        incremental("on-bad-row: set-aside");
        run();
        journal.update("B", "Amount", Raw.text("n/a"));
        assertThat(run(FULL_REFRESH).summary(DELETED, SET_ASIDE)).isEqualTo("0 1");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-02 2000");
        snapshot(
                "primary_keys: Line_ID", "on-bad-row: set-aside", "columns.decimal: DECIMAL(3, 0)");
        assertThat(run(FULL_REFRESH).summary(SET_ASIDE)).isEqualTo("1");
        assertThat(rows()).containsExactly("A 03-09 1");
    }

    private void setAside(String... lines) {
        put("A 03-09 1", "B 03-03 " + TOO_FINE);
        incremental(
                Stream.concat(Stream.of(lines), Stream.of("on-bad-row: set-aside"))
                        .toArray(String[]::new));
        run();
        assertThat(listed()).containsExactly("Amount");
    }

    private List<String> listed() {
        return query("SELECT column_name FROM fin._workday_rejects");
    }
}
