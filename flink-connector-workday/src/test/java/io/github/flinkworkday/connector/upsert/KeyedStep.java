package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Tables;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.types.RowKind;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/** One subtask of a polling table's keyed step, in a job with checkpoints. */
final class KeyedStep implements AutoCloseable {
    static final int KEY_GROUPS = 128;

    final KeyedOneInputStreamOperatorTestHarness<String, byte[], byte[]> flink;
    private final OutputRows output;

    KeyedStep(ReportTable table, OperatorSubtaskState state) throws Exception {
        this(table, state, 0, 1);
    }

    KeyedStep(ReportTable table, OperatorSubtaskState state, int subtask, int parallelism)
            throws Exception {
        output =
                new OutputRows(
                        table, table.layout.type.getFieldNames(), List.of(), RowKind.UPDATE_AFTER);
        flink =
                new KeyedOneInputStreamOperatorTestHarness<>(
                        new UpsertOperator("journal", table, /* retracts= */ true),
                        Topology::keyOf,
                        Types.STRING,
                        KEY_GROUPS,
                        parallelism,
                        subtask);
        flink.getEnvironment()
                .getJobConfiguration()
                .setString("execution.checkpointing.interval", "1 s");
        if (state != null) {
            flink.initializeState(state);
        }
        flink.open();
    }

    static ReportTable table(String columns, String... more) {
        Map<String, String> options = Tables.options(more);
        options.put("scan.poll-interval", "1 h");
        return new ReportTable(options, Tables.columns(columns), List.of("ID"));
    }

    static ReportRow row(ReportTable table, long update, String key, int dayOfMarch, int value)
            throws Exception {
        return KeyStateTest.row(
                table,
                update,
                "{'ID':'%s','Posted':'%s','A':'%d'}"
                        .formatted(key, LocalDate.of(2026, 2, 28).plusDays(dayOfMarch), value));
    }

    void read(ReportRow row) throws Exception {
        flink.processElement(row.bytes, 0);
    }

    OperatorSubtaskState snapshot(long checkpoint) throws Exception {
        return flink.snapshot(checkpoint, 0);
    }

    void complete(long checkpoint) throws Exception {
        flink.notifyOfCompletedCheckpoint(checkpoint);
    }

    void tick() throws Exception {
        flink.setProcessingTime(flink.getProcessingTime() + 1);
    }

    /** All that leaves without another checkpoint. */
    List<String> takeChanges() throws Exception {
        while (flink.getProcessingTimeService().getNumActiveTimers() > 0) {
            tick();
        }
        List<String> changes =
                flink.extractOutputValues().stream()
                        .map(bytes -> output.convert(new ReportRow(bytes)).toString())
                        .toList();
        flink.getOutput().clear();
        return changes;
    }

    @Override
    public void close() throws Exception {
        flink.close();
    }
}
