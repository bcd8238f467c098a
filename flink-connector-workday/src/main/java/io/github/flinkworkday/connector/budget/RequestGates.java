package io.github.flinkworkday.connector.budget;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The gates of this process, by names that can travel in a job. */
@Internal
public final class RequestGates {
    private static final Map<UUID, RequestGate> GATES = new ConcurrentHashMap<>();

    private RequestGates() {}

    public static UUID add(RequestGate gate) {
        UUID name = UUID.randomUUID();
        GATES.put(name, gate);
        return name;
    }

    public static void remove(UUID name) {
        GATES.remove(name);
    }

    public static RequestGate find(@Nullable UUID name) {
        return name == null ? RequestGate.OPEN : GATES.getOrDefault(name, RequestGate.OPEN);
    }
}
