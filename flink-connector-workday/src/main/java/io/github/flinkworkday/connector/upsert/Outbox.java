package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.response.ReportRow;

import org.apache.flink.api.common.state.MapState;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.CollectionUtil;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/**
 * Changes that wait in state until a checkpoint that has them is complete. A restore then emits the
 * same changes again, as a log would, whatever the report says by that time.
 *
 * <ol>
 *   <li>A change joins the open batch of its key group, on the heap.
 *   <li>A batch goes into keyed state when it is full, and before each checkpoint. Batches are
 *       numbered in that order, which keeps the order of each key's changes.
 *   <li>When a checkpoint is complete, the batches that it has are due. So are all restored ones.
 *   <li>A batch leaves state as it is emitted.
 * </ol>
 */
final class Outbox {
    private static final byte VERSION = 1;
    private static final int BATCH_BYTES = 16 << 10;
    private static final int MOST_OPEN_BYTES = 4 << 20;

    private final KeyGroups groups;
    private final MapState<Long, byte[]> batches;
    private final Consumer<ReportRow> output;
    private final Map<Integer, DataOutputSerializer> open = new LinkedHashMap<>();

    /** The batches in state, oldest first. */
    private final Deque<Batch> stored = new ArrayDeque<>();

    /** For each checkpoint under way, the number of the first batch that it lacks. */
    private final NavigableMap<Long, Long> checkpoints = new TreeMap<>();

    private int openBytes;
    private long nextNumber;
    private long dueBefore;

    Outbox(KeyGroups groups, MapState<Long, byte[]> batches, Consumer<ReportRow> output) {
        this.groups = groups;
        this.batches = batches;
        this.output = output;
    }

    void restore() throws Exception {
        List<Batch> restored = new ArrayList<>();
        for (int group : groups.all()) {
            for (long number :
                    groups.read(group, () -> CollectionUtil.iterableToList(batches.keys()))) {
                restored.add(new Batch(group, number));
                nextNumber = Math.max(nextNumber, number + 1);
            }
        }
        restored.sort(Comparator.comparingLong(batch -> batch.number));
        stored.addAll(restored);
        dueBefore = nextNumber;
    }

    /** Takes rows of the current key. No checkpoint will come between them. */
    void add(ReportRow... change) throws Exception {
        int group = groups.of(groups.currentKey());
        DataOutputSerializer batch =
                open.computeIfAbsent(group, first -> new DataOutputSerializer(1024));
        int before = batch.length();
        if (before == 0) {
            batch.writeByte(VERSION);
        }
        for (ReportRow row : change) {
            batch.writeInt(row.bytes.length);
            batch.write(row.bytes);
        }
        openBytes += batch.length() - before;
        if (batch.length() >= BATCH_BYTES) {
            store(group);
        } else if (openBytes >= MOST_OPEN_BYTES) {
            storeAll();
        }
    }

    void snapshot(long checkpointId) throws Exception {
        storeAll();
        checkpoints.put(checkpointId, nextNumber);
    }

    /** Covers earlier checkpoints too, as their notifications may have been skipped. */
    void confirm(long checkpointId) {
        NavigableMap<Long, Long> complete = checkpoints.headMap(checkpointId, true);
        if (!complete.isEmpty()) {
            dueBefore = Math.max(dueBefore, complete.lastEntry().getValue());
            complete.clear();
        }
    }

    boolean hasDue() {
        return !stored.isEmpty() && stored.getFirst().number < dueBefore;
    }

    /** Emits the oldest batch, and returns its size in bytes. */
    int emitOldest() throws Exception {
        Batch oldest = stored.removeFirst();
        byte[] bytes = groups.read(oldest.group, () -> take(oldest.number));
        Errors.requireFormatVersion("waiting changes", bytes, VERSION);
        for (ByteBuffer in = ByteBuffer.wrap(bytes).position(1); in.hasRemaining(); ) {
            byte[] row = new byte[in.getInt()];
            in.get(row);
            output.accept(new ReportRow(row));
        }
        return bytes.length;
    }

    /** Waits for no checkpoint. */
    void emitAll() throws Exception {
        storeAll();
        while (!stored.isEmpty()) {
            emitOldest();
        }
    }

    private byte[] take(long number) throws Exception {
        byte[] bytes = batches.get(number);
        batches.remove(number);
        return bytes;
    }

    private void storeAll() throws Exception {
        while (!open.isEmpty()) {
            store(open.keySet().iterator().next());
        }
    }

    private void store(int group) throws Exception {
        byte[] bytes = requireNonNull(open.remove(group)).getCopyOfBuffer();
        Batch batch = new Batch(group, nextNumber++);
        groups.write(group, () -> batches.put(batch.number, bytes));
        stored.add(batch);
        openBytes -= bytes.length;
    }

    private static final class Batch {
        final int group;
        final long number;

        Batch(int group, long number) {
            this.group = group;
            this.number = number;
        }
    }
}
