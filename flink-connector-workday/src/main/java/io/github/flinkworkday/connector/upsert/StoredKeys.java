package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;

import javax.annotation.Nullable;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** What keyed state has for the current key, and the ways to go through many keys. */
final class StoredKeys {
    private static final byte CONTRADICTION_VERSION = 1;

    private final ValueStateDescriptor<byte[]> versionsName = descriptor("versions");
    private final ValueStateDescriptor<byte[]> heldName = descriptor("held");
    private final KeyedStateBackend<String> backend;
    private final ValueState<byte[]> versions;
    private final ValueState<byte[]> held;
    private final ValueState<byte[]> contradiction;

    /** Null for a table that is never searched by its cursor. */
    @Nullable private final CursorIndex index;

    /** Has every stored key, during a first load. */
    @Nullable private KeyFilter loaded;

    StoredKeys(KeyedStateBackend<String> backend, @Nullable CursorIndex index) throws Exception {
        this.backend = backend;
        this.index = index;
        this.versions = state(versionsName);
        this.held = state(heldName);
        this.contradiction = state(descriptor("contradiction"));
    }

    /**
     * Builds the index, if the restored state has none that was kept up.
     *
     * @param indexed has the version of the index for as long as there is one
     */
    void openIndex(ListState<byte[]> indexed) throws Exception {
        List<byte[]> restored = CollectionUtil.iterableToList(indexed.get());
        restored.forEach(
                version ->
                        Errors.requireFormatVersion("index of keys", version, CursorIndex.VERSION));
        CursorIndex kept = index;
        if (kept == null) {
            indexed.clear();
            return;
        }
        if (restored.isEmpty()) {
            kept.clear();
            forEach(versionsName, () -> kept.move(null, current().winner()));
        }
        indexed.update(List.of(new byte[] {CursorIndex.VERSION}));
    }

    /**
     * For empty state. Looking for keys that are not there would be half of RocksDB's work in a
     * first load.
     */
    void expectNewKeys(int subtasks) {
        loaded = new KeyFilter(subtasks);
    }

    void expectStoredKeys() {
        loaded = null;
    }

    void snapshot() throws Exception {
        if (index != null) {
            index.write();
        }
    }

    @Nullable
    KeyState find() throws IOException {
        if (loaded != null && !loaded.mayHave(backend.getCurrentKey())) {
            return null;
        }
        byte[] stored = versions.value();
        return stored == null ? null : KeyState.fromBytes(stored);
    }

    KeyState current() throws IOException {
        return KeyState.fromBytes(versions.value());
    }

    /**
     * @param before the winner until now, if the key was stored
     */
    void put(KeyState key, @Nullable ReportRow before) throws Exception {
        versions.update(key.toBytes());
        if (loaded != null) {
            loaded.add(backend.getCurrentKey());
        }
        if (index != null) {
            index.move(before, key.winner());
        }
    }

    void remove(KeyState key) throws Exception {
        versions.clear();
        contradiction.clear();
        held.clear();
        if (index != null) {
            index.move(key.winner(), null);
        }
    }

    @Nullable
    HeldChange held() throws IOException {
        byte[] stored = held.value();
        return stored == null ? null : HeldChange.fromBytes(stored);
    }

    void hold(HeldChange change) throws IOException {
        held.update(change.toBytes());
    }

    void release() {
        held.clear();
    }

    /** Returns whether an earlier update showed the same two rows for this key. */
    boolean noteContradiction(ReportRow one, ReportRow other) throws IOException {
        long pair = (long) Arrays.hashCode(one.copyOfRow()) + Arrays.hashCode(other.copyOfRow());
        byte[] noted = contradiction.value();
        contradiction.update(
                ByteBuffer.allocate(1 + 2 * Long.BYTES)
                        .put(CONTRADICTION_VERSION)
                        .putLong(pair)
                        .putLong(one.update())
                        .array());
        if (noted == null) {
            return false;
        }
        Errors.requireFormatVersion("contradictions", noted, CONTRADICTION_VERSION);
        ByteBuffer in = ByteBuffer.wrap(noted).position(1);
        return in.getLong() == pair && in.getLong() < one.update();
    }

    /** Makes each key with a held change the current one in turn. */
    void forEachHeld(ThrowingRunnable<Exception> action) throws Exception {
        forEach(heldName, action);
    }

    /** Likewise for the keys with a cursor value in these ranges or without one, and maybe more. */
    void forEachNear(List<Range> ranges, ThrowingConsumer<KeyState, Exception> action)
            throws Exception {
        if (index == null || ranges.contains(Range.ALL)) {
            forEach(versionsName, () -> action.accept(current()));
            return;
        }
        index.forEachNear(ranges, key -> action.accept(enter(key)));
    }

    /** How many keys were stored before an update, counting no further than the limit. */
    long countBefore(long update, long limit) throws IOException {
        long count = 0;
        try (Stream<String> keys =
                backend.getKeys(versionsName.getName(), VoidNamespace.INSTANCE)) {
            for (Iterator<String> all = keys.iterator(); count < limit && all.hasNext(); ) {
                count += enter(all.next()).existedBefore(update) ? 1 : 0;
            }
        }
        return count;
    }

    private ValueState<byte[]> state(ValueStateDescriptor<byte[]> name) throws Exception {
        return backend.getPartitionedState(
                VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, name);
    }

    private KeyState enter(String key) throws IOException {
        backend.setCurrentKey(key);
        return current();
    }

    private void forEach(ValueStateDescriptor<byte[]> state, ThrowingRunnable<Exception> action)
            throws Exception {
        backend.applyToAllKeys(
                VoidNamespace.INSTANCE,
                VoidNamespaceSerializer.INSTANCE,
                state,
                (key, value) -> action.run());
    }

    private static ValueStateDescriptor<byte[]> descriptor(String name) {
        return new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
    }
}
