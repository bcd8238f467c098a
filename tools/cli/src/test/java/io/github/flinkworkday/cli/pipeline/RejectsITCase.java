package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.stream.Stream;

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

        command("run").expect(1);

        assertThat(listed()).containsExactly("Amount");
    }

    @Test
    void withoutAKeyOnlyASweepOfAllSettlesIt() {
        setAside("primary_keys: []", "deletes.sweep-range: all");
        put("B 03-04 2");

        assertThat(run().err()).contains("They stay listed until a run with --sweep");
        assertThat(listed()).containsExactly("Amount");

        run("--sweep");
        assertThat(rows()).containsExactly("A 03-09 1", "B 03-04 2");
        assertThat(listed()).isEmpty();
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
