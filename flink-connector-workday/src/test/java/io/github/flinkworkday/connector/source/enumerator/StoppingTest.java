package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Fault;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;

/** A reader that stopped with a savepoint must be sent nothing, or Flink fails the stop. */
class StoppingTest {
    @RegisterExtension final Journal journal = new Journal().add("A", "03-02", 1);
    @RegisterExtension final SteppedSource source = new SteppedSource();

    @Test
    void aPollThatFallsDueDuringAStopIsNotBegun() throws Exception {
        source.start(journal);
        journal.tenant.clearRequests();

        source.snapshot();
        source.poll();
        source.completeCheckpoint();
        source.poll();

        assertThat(journal.windows()).isEmpty();
    }

    @Test
    void aRetryThatFallsDueDuringAStopIsLeftToTheRestoredJob() throws Exception {
        journal.tenant.faults().next(Fault.tooManyRequests("2"));
        source.start(journal);

        source.snapshot();
        source.pass(2000);
        assertThat(source.takeRows()).isEmpty();

        source.restore();
        assertThat(source.takeRows()).containsExactly("A");
    }

    @Test
    void afterAnOrdinaryCheckpointAnIdleReaderLetsThePollBegin() throws Exception {
        holdBackAPoll();

        source.goOn();

        assertThat(source.takeRows()).contains("B");
    }

    @Test
    void anAbortedCheckpointLetsThePollBegin() throws Exception {
        holdBackAPoll();

        source.abortCheckpoint();

        assertThat(source.takeRows()).contains("B");
    }

    private void holdBackAPoll() throws Exception {
        source.start(journal);
        source.takeRows();
        journal.add("B", "03-03", 2);
        source.snapshot();
        source.poll();
        assertThat(source.takeRows()).isEmpty();
    }
}
