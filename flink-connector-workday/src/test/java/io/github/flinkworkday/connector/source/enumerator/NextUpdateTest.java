package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.update.expression.Point;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static io.github.flinkworkday.connector.testing.Journal.day;
import static org.assertj.core.api.Assertions.assertThat;

/** What an update asks for and finds, given the mark that the one before has left. */
class NextUpdateTest {
    @RegisterExtension final Journal journal = new Journal().add("A", "03-09", 1);
    @RegisterExtension final SteppedSource source = new SteppedSource();

    @Test
    void withoutALookbackABackDatedRowIsNotAskedFor() throws Exception {
        source.start(journal);
        assertThat(source.takeRows()).containsExactly("A");
        journal.add("C", "03-07", 3).tenant.clearRequests();

        source.poll();

        assertThat(journal.windows()).containsExactly("03-09..03-10");
        assertThat(source.takeRows()).containsExactly("A");
        assertThat(source.mark()).isEqualTo(Point.of(day("03-09")));
    }

    @Test
    void aFutureDatedRowDoesNotHideTomorrowsRows() throws Exception {
        source.start(
                journal.add("B", "11-30", 2)
                        .set("cursor.end", "date('2026-12-31')", "deletes.sweep-range", "none"));
        assertThat(source.takeRows()).containsExactly("A", "B");
        assertThat(source.mark()).isEqualTo(Point.of(day("03-10")));
        DatedTableFactory.setToday(day("03-11"));
        journal.add("C", "03-11", 3).tenant.clearRequests();

        source.poll();

        assertThat(journal.windows().get(0)).startsWith("03-10..");
        assertThat(source.takeRows()).containsExactlyInAnyOrder("B", "C");
        assertThat(source.mark()).isEqualTo(Point.of(day("03-11")));
    }
}
