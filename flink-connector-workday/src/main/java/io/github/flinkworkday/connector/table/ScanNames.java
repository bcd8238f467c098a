package io.github.flinkworkday.connector.table;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/**
 * Tells apart the scans of one polling table within a statement, whose uids would collide. The
 * first has the table's name, with or without hints, so that a hint never costs a job its state.
 */
final class ScanNames {
    /** The planner sets this anew each time it translates a statement or a set of them. */
    private static final ConfigOption<Long> TRANSLATION =
            ConfigOptions.key("__table.query-start.epoch-time__").longType().noDefaultValue();

    private static final Map<StreamExecutionEnvironment, ScanNames> LATEST = new WeakHashMap<>();

    private final long translation;
    private final Map<String, Integer> scansByTable = new HashMap<>();

    private ScanNames(long translation) {
        this.translation = translation;
    }

    /** Savepoints hold these names: they must not change. */
    static synchronized String next(
            String table, StreamExecutionEnvironment env, ReadableConfig settings) {
        Optional<Long> translation = settings.getOptional(TRANSLATION);
        if (translation.isEmpty()) {
            return table;
        }
        ScanNames names = LATEST.get(env);
        if (names == null || names.translation != translation.get()) {
            names = new ScanNames(translation.get());
            LATEST.put(env, names);
        }
        int number = names.scansByTable.merge(table, 1, Integer::sum);
        return number == 1 ? table : table + "#" + number;
    }
}
