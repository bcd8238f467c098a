package io.github.flinkworkday.connector.source.enumerator;

import org.junit.jupiter.api.Test;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

class SendGuardTest {
    private static final List<Integer> READERS = List.of(0, 1);

    private final SendGuard guard = new SendGuard();

    @Test
    void whileACheckpointIsUnderWayEveryReaderMustAnswer() {
        guard.snapshotTaken(1);

        guard.stillReading(0, 1);
        assertThat(guard.allowsSendingTo(READERS)).isFalse();
        guard.stillReading(1, 1);
        assertThat(guard.allowsSendingTo(READERS)).isTrue();
    }

    @Test
    void onceItIsCompleteOneAnswerIsNeededAndEnough() {
        guard.snapshotTaken(1);

        guard.completed(1);
        assertThat(guard.allowsSendingTo(READERS)).isFalse();
        guard.stillReading(0, 1);
        assertThat(guard.allowsSendingTo(READERS)).isTrue();
    }

    @Test
    void newsOfEarlierCheckpointsDoesNotCount() {
        guard.snapshotTaken(1);
        guard.snapshotTaken(2);
        guard.stillReading(0, 2);
        guard.snapshotTaken(3);

        guard.aborted(1);
        guard.completed(2);
        guard.stillReading(0, 2);
        guard.stillReading(1, 3);

        assertThat(guard.allowsSendingTo(READERS)).isFalse();
    }

    @Test
    void anAbortMayBeHeardBeforeItsSnapshot() {
        guard.aborted(1);
        guard.snapshotTaken(1);

        assertThat(guard.allowsSendingTo(READERS)).isTrue();
    }
}
