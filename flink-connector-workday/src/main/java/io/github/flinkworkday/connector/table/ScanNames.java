package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.upsert.Topology;

import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;

/**
 * Tells apart the scans of one polling table within a job, whose uids would collide. The first has
 * the table's name, with or without hints, so that a hint never costs a job its state.
 */
final class ScanNames {
    /** The planner makes an environment for each statement, or set of them, that it translates. */
    private static final Map<StreamExecutionEnvironment, Set<String>> TAKEN_UIDS =
            new WeakHashMap<>();

    private ScanNames() {}

    /** Savepoints hold these names: they must not change. */
    static synchronized String next(String table, StreamExecutionEnvironment ofPlanner) {
        Set<String> taken = TAKEN_UIDS.computeIfAbsent(ofPlanner, ScanNames::uidsOfDataStreams);
        String name = table;
        for (int number = 2; !taken.add(Topology.sourceUid(name)); number++) {
            name = table + "#" + number;
        }
        return name;
    }

    /** Each conversion to a DataStream is translated by itself, but all run in one job. */
    private static Set<String> uidsOfDataStreams(StreamExecutionEnvironment ofPlanner) {
        return usersEnvironment(ofPlanner).getTransformations().stream()
                .flatMap(step -> step.getTransitivePredecessors().stream())
                .map(Transformation::getUid)
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** The planner offers no way to it. Without one, Flink refuses a job whose uids collide. */
    private static StreamExecutionEnvironment usersEnvironment(
            StreamExecutionEnvironment ofPlanner) {
        try {
            Field wrapped = ofPlanner.getClass().getDeclaredField("realExecEnv");
            wrapped.setAccessible(true);
            return (StreamExecutionEnvironment) wrapped.get(ofPlanner);
        } catch (ReflectiveOperationException e) {
            return ofPlanner;
        }
    }
}
