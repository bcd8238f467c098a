package io.github.flinkworkday.connector.upsert;

import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.operators.KeyContext;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Gives each of a subtask's key groups a key of its own. State under that key speaks of many rows
 * at the price of one entry, and moves with those rows when the job is rescaled.
 */
final class KeyGroups {
    /** No row's key has this character. State holds these keys, so they must not change. */
    private static final String PREFIX = "\u0100";

    private final KeyContext context;
    private final int count;
    private final Map<Integer, String> keys = new HashMap<>();

    KeyGroups(KeyContext context, TaskInfo task) {
        this.context = context;
        this.count = task.getMaxNumberOfParallelSubtasks();
        KeyGroupRange own =
                KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                        count, task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask());
        for (long i = 0; keys.size() < own.getNumberOfKeyGroups(); i++) {
            String key = PREFIX + i;
            if (own.contains(of(key))) {
                keys.putIfAbsent(of(key), key);
            }
        }
    }

    Set<Integer> all() {
        return keys.keySet();
    }

    int of(String key) {
        return KeyGroupRangeAssignment.assignToKeyGroup(key, count);
    }

    String currentKey() {
        return (String) context.getCurrentKey();
    }

    /** Reads the group's own state, and then goes back to the current key. */
    <T> T read(int group, SupplierWithException<T, Exception> access) throws Exception {
        Object before = context.getCurrentKey();
        context.setCurrentKey(keys.get(group));
        try {
            return access.get();
        } finally {
            if (before != null) {
                context.setCurrentKey(before);
            }
        }
    }

    void write(int group, ThrowingRunnable<Exception> access) throws Exception {
        read(
                group,
                () -> {
                    access.run();
                    return group;
                });
    }
}
