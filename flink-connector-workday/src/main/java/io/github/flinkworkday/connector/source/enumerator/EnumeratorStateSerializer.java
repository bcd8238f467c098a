package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.source.split.StateFormat;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.SweepProgress;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.UpdateState;
import io.github.flinkworkday.connector.update.Window;
import io.github.flinkworkday.connector.update.WindowResult;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

import javax.annotation.Nullable;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored form of the cursor. Version 1 had one value of the split prompt where version 2 has a
 * partition, and did not list an update's partitions. Version 3 added the rolling sweep.
 */
@Internal
public final class EnumeratorStateSerializer implements SimpleVersionedSerializer<EnumeratorState> {
    private static final int VERSION = 3;

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(EnumeratorState state) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(512);
        CursorState cursor = state.cursor;
        StateFormat.writeText(state.identity, out);
        StateFormat.writeText(state.stateIdentity, out);
        writePoint(cursor.progress.mark, out);
        writePoint(cursor.progress.firstStart, out);
        out.writeBoolean(cursor.progress.promptsProved);
        out.writeLong(cursor.updates);
        writeSweeps(cursor.sweeps, out);
        writePoint(cursor.rewoundTo, out);
        out.writeBoolean(cursor.finished);
        out.writeBoolean(cursor.unfinished != null);
        if (cursor.unfinished != null) {
            writeUpdate(cursor.unfinished, out);
        }
        StateFormat.writeText(state.secretFingerprint, out);
        return out.getCopyOfBuffer();
    }

    @Override
    public EnumeratorState deserialize(int version, byte[] bytes) {
        try {
            return StateFormat.read(
                    "source's state",
                    version,
                    VERSION,
                    bytes,
                    EnumeratorStateSerializer::readState);
        } catch (IOException | RuntimeException e) {
            return EnumeratorState.unreadable(String.valueOf(e.getMessage()));
        }
    }

    private static EnumeratorState readState(int version, DataInputDeserializer in)
            throws IOException {
        String identity = StateFormat.readText(in);
        String stateIdentity = StateFormat.readText(in);
        Progress progress = new Progress(readPoint(in), readPoint(in), in.readBoolean());
        return new EnumeratorState(
                identity,
                stateIdentity,
                new CursorState(
                        progress,
                        in.readLong(),
                        readSweeps(version, in),
                        readPoint(in),
                        in.readBoolean(),
                        in.readBoolean() ? readUpdate(version, progress, in) : null),
                StateFormat.readText(in));
    }

    private static void writeSweeps(SweepProgress sweeps, DataOutputSerializer out)
            throws IOException {
        out.writeLong(sweeps.sweptAtMillis);
        StateFormat.writeText(sweeps.schedule == null ? "" : sweeps.schedule.toString(), out);
        out.writeLong(sweeps.rows);
        out.writeBoolean(sweeps.promised);
    }

    private static SweepProgress readSweeps(int version, DataInputDeserializer in)
            throws IOException {
        long sweptAtMillis = in.readLong();
        if (version < 3) {
            return new SweepProgress(sweptAtMillis, SweepSchedule.NONE, 0, /* promised= */ true);
        }
        String schedule = StateFormat.readText(in);
        return new SweepProgress(
                sweptAtMillis,
                schedule.isEmpty() ? null : SweepSchedule.parse(schedule),
                in.readLong(),
                in.readBoolean());
    }

    private static void writeUpdate(UpdateState update, DataOutputSerializer out)
            throws IOException {
        out.writeByte(update.plan.kind.ordinal());
        out.writeLong(update.plan.began.toEpochMilli());
        StateFormat.writeRange(update.plan.units, out);
        StateFormat.writePrompts(update.plan.prompts, out);
        out.writeInt(update.plan.partitions.size());
        for (List<String> partition : update.plan.partitions) {
            StateFormat.writePartition(partition, out);
        }
        out.writeLong(update.frontier);
        out.writeInt(update.unread.size());
        for (Window window : update.unread) {
            writeWindow(window, out);
        }
        out.writeInt(update.read.size());
        for (Map.Entry<Window, WindowResult> read : update.read.entrySet()) {
            writeWindow(read.getKey(), out);
            out.writeLong(read.getValue().rows);
            out.writeLong(read.getValue().undatedRows);
            StateFormat.writeRange(read.getValue().values, out);
            out.writeLong(read.getValue().checksum);
        }
    }

    private static UpdateState readUpdate(int version, Progress before, DataInputDeserializer in)
            throws IOException {
        UpdatePlan plan =
                new UpdatePlan(
                        UpdatePlan.Kind.values()[in.readByte()],
                        Instant.ofEpochMilli(in.readLong()),
                        before,
                        StateFormat.readRange(in),
                        StateFormat.readPrompts(in),
                        version == 1 ? List.of() : readPartitions(in));
        long frontier = in.readLong();
        List<Window> unread = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            unread.add(readWindow(version, in));
        }
        Map<Window, WindowResult> read = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            read.put(
                    readWindow(version, in),
                    new WindowResult(
                            in.readLong(),
                            in.readLong(),
                            StateFormat.readRange(in),
                            in.readLong()));
        }
        return new UpdateState(plan, frontier, unread, read);
    }

    private static void writeWindow(Window window, DataOutputSerializer out) throws IOException {
        out.writeByte(window.purpose.ordinal());
        StateFormat.writeRange(window.units, out);
        StateFormat.writePartition(window.partition, out);
    }

    private static Window readWindow(int version, DataInputDeserializer in) throws IOException {
        return new Window(
                Window.Purpose.values()[in.readByte()],
                StateFormat.readRange(in),
                version == 1 ? readSplitValue(in) : StateFormat.readPartition(in));
    }

    private static List<String> readSplitValue(DataInputDeserializer in) throws IOException {
        String value = StateFormat.readText(in);
        return value.isEmpty() ? List.of() : List.of(value);
    }

    private static List<List<String>> readPartitions(DataInputDeserializer in) throws IOException {
        List<List<String>> partitions = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            partitions.add(StateFormat.readPartition(in));
        }
        return partitions;
    }

    private static void writePoint(@Nullable Point point, DataOutputSerializer out)
            throws IOException {
        StateFormat.writeText(point == null ? "" : point.toString(), out);
    }

    @Nullable
    private static Point readPoint(DataInputDeserializer in) throws IOException {
        String text = StateFormat.readText(in);
        return text.isEmpty() ? null : Point.parse(text, ZoneOffset.UTC);
    }
}
