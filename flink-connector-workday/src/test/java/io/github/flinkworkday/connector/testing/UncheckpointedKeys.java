package io.github.flinkworkday.connector.testing;

import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Notes the keys that entered a sink after the last checkpoint before a failure. The restored job
 * does not know them, so it cannot delete them.
 */
final class UncheckpointedKeys extends RichMapFunction<Row, Row>
        implements CheckpointedFunction, CheckpointListener {
    static final Set<String> AT_FAILURES = ConcurrentHashMap.newKeySet();
    private static final Set<String> CHECKPOINTED = ConcurrentHashMap.newKeySet();

    /** The first checkpoint that holds each key. */
    private final Map<String, Long> pending = new HashMap<>();

    static void clear() {
        AT_FAILURES.clear();
        CHECKPOINTED.clear();
    }

    @Override
    public Row map(Row change) {
        String key = change.getField(0).toString();
        if (change.getKind() == RowKind.DELETE) {
            CHECKPOINTED.remove(key);
            pending.remove(key);
        } else if (!CHECKPOINTED.contains(key)) {
            pending.putIfAbsent(key, Long.MAX_VALUE);
        }
        return change;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
        pending.replaceAll((key, first) -> Math.min(first, context.getCheckpointId()));
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
        pending.forEach(
                (key, first) -> {
                    if (first <= checkpoint) {
                        CHECKPOINTED.add(key);
                    }
                });
        pending.keySet().removeAll(CHECKPOINTED);
    }

    @Override
    public void close() {
        AT_FAILURES.addAll(pending.keySet());
    }
}
