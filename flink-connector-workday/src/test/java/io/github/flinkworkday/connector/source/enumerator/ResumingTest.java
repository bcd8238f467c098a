package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.connector.update.CursorState;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.connector.testing.Cluster.errorOf;
import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;

/** Where a source may go on from. */
class ResumingTest {
    @RegisterExtension final Journal journal = new Journal().add("A", "03-09", 1);
    @RegisterExtension final SteppedSource source = new SteppedSource();

    @Test
    void anInitialOffsetInTheFutureIsRefused() {
        assertThat(errorOf(() -> Tables.journal("cursor.initial-offset", "2206-03-01")))
                .hasMessageContainingAll(
                        "2206-03-01, lies in the future", "'cursor.initial-offset'");
    }

    @Test
    void aMarkThatAWrongClockSetStopsTheNextUpdate() throws Exception {
        DatedTableFactory.setToday(day("04-30"));
        source.start(journal.add("B", "04-20", 2));
        DatedTableFactory.setToday(day("03-11"));

        assertThat(errorOf(source::restore))
                .hasMessageContainingAll("2026-04-20, lies in the future", "'cursor.rewind-to'");
    }

    @Test
    void aFarEndCostsOneRequestForAllThatLiesAhead() throws Exception {
        journal.set("cursor.end", "2099-12-31", "cursor.initial-offset", "2026-03-09")
                .add("B", "03-15", 2)
                .add("C", "12-24", 3);

        source.start(journal);

        assertThat(source.takeRows()).containsExactly("A", "B", "C");
        assertThat(journal.windows()).containsExactly("03-09..03-15", "03-16..2099-12-31");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Co;Z", "Co, 1;Z", "Co;Co, 1", "Co;Co, 2;Z"})
    void aValueThatLeavesTheSplitDeletesNothingUntilThatIsAllowed(String values) {
        EnumeratorState stored =
                EnumeratorState.of(splitSnapshot("Co;Co, 1;Z", "0.5"), CursorState.FRESH, "");

        assertThat(errorOf(() -> stored.resumeFor(splitSnapshot(values, "0.5"), "journal")))
                .hasMessageContainingAll("has left 'split.values'", "'deletes.max-share'");

        assertThat(stored.resumeFor(splitSnapshot(values, "1"), "journal").finished).isFalse();
        assertThat(
                        stored.resumeFor(
                                        splitSnapshot(values + ";Co;Co, 1;New;Z", "0.5"), "journal")
                                .finished)
                .isFalse();
    }

    private static ReportTable splitSnapshot(String values, String maxShare) {
        return new ReportTable(
                Map.of(
                        "url",
                        Tables.URL,
                        "scan.poll-interval",
                        "1 h",
                        "split.prompt",
                        "Company",
                        "split.values",
                        values,
                        "deletes.max-share",
                        maxShare),
                Tables.columns("ID STRING"),
                List.of("ID"));
    }
}
