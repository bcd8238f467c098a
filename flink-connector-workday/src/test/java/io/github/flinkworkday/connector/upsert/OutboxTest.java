package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;

import org.junit.jupiter.api.Test;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.connector.upsert.KeyedStep.row;
import static org.assertj.core.api.Assertions.assertThat;

/** What the keyed step has emitted, a completed checkpoint knows. */
class OutboxTest {
    private static final ReportTable TABLE = KeyedStep.table("ID STRING, Posted DATE, A INT");

    @Test
    void aChangeLeavesOnlyOnceACheckpointThatHasItIsComplete() throws Exception {
        try (KeyedStep step = new KeyedStep(TABLE, null)) {
            step.read(row(TABLE, 1, "k", 9, 1));
            step.snapshot(1);
            step.read(row(TABLE, 2, "k", 9, 2));
            step.snapshot(2);
            step.read(row(TABLE, 3, "k", 9, 3));
            step.snapshot(3);
            step.read(row(TABLE, 4, "k", 9, 4));
            assertThat(step.takeChanges()).isEmpty();

            step.complete(2);
            assertThat(step.takeChanges())
                    .containsExactly("+I(k,20521,1)", "-U(k,20521,1)", "+U(k,20521,2)");

            step.flink.getOperator().finish();
            assertThat(step.takeChanges()).hasSize(4).endsWith("+U(k,20521,4)");
        }
    }

    @Test
    void aRestoreRepeatsWhatWasEmittedBeforeItTakesThatBack() throws Exception {
        OperatorSubtaskState checkpoint;
        try (KeyedStep step = new KeyedStep(TABLE, null)) {
            step.read(row(TABLE, 1, "k", 9, 999));
            checkpoint = step.snapshot(1);
            step.complete(1);
            assertThat(step.takeChanges()).containsExactly("+I(k,20521,999)");
        }

        ReportTable wider = KeyedStep.table("ID STRING, Posted DATE, A BIGINT");
        try (KeyedStep step = new KeyedStep(wider, checkpoint)) {
            step.read(row(wider, 2, "k", 9, 1));
            assertThat(step.takeChanges()).containsExactly("+I(k,20521,999)");

            step.snapshot(2);
            step.complete(2);
            assertThat(step.takeChanges()).containsExactly("-U(k,20521,999)", "+U(k,20521,1)");
        }
    }

    @Test
    void whileRowsComeInEachLetsOnlyAFewChangesOut() throws Exception {
        try (KeyedStep step = new KeyedStep(TABLE, null)) {
            for (int i = 0; i < 10_000; i++) {
                step.read(row(TABLE, 1, "k" + i, 9, i));
            }
            step.snapshot(1);
            step.flink.notifyOfCompletedCheckpoint(1);
            for (int i = 0; i < 100; i++) {
                step.read(row(TABLE, 1, "later" + i, 9, i));
                step.tick();
            }

            assertThat(step.flink.extractOutputValues()).hasSizeBetween(200, 400);
            assertThat(step.takeChanges()).hasSize(10_000);
        }
    }

    @Test
    void rescalingKeepsEachKeysChangesTogetherAndInOrder() throws Exception {
        ReportTable unguarded =
                KeyedStep.table(
                        "ID STRING, Posted DATE, A INT",
                        "deletes.max-share",
                        "1",
                        "deletes.sweep-range",
                        "none");
        OperatorSubtaskState checkpoint;
        try (KeyedStep step = new KeyedStep(unguarded, null)) {
            for (int update = 1; update <= 3; update++) {
                for (int i = 0; i < 200; i++) {
                    step.read(row(unguarded, update, "k" + i, 9, update));
                }
                step.snapshot(update);
            }
            checkpoint = step.snapshot(4);
        }

        Map<String, String> changesByKey = new HashMap<>();
        for (int subtask = 0; subtask < 3; subtask++) {
            var share =
                    AbstractStreamOperatorTestHarness.repartitionOperatorState(
                            checkpoint, KeyedStep.KEY_GROUPS, 1, 3, subtask);
            try (KeyedStep step = new KeyedStep(unguarded, share, subtask, 3)) {
                List<String> changes = step.takeChanges();
                assertThat(changes).isNotEmpty();
                for (String change : changes) {
                    String[] parts = change.split("[(,)]");
                    changesByKey.merge(parts[1], parts[0] + parts[3], String::concat);
                }
            }
        }
        assertThat(changesByKey.values()).hasSize(200).containsOnly("+I1-U1+U2-U2+U3");
    }
}
