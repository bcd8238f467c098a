package io.github.flinkworkday.connector.source.split;

import io.github.flinkworkday.connector.response.SchemaCheck;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.WindowRequest;

import org.apache.flink.annotation.Internal;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

import java.io.IOException;
import java.util.List;

/** Carries splits to the readers. No checkpoint holds one. */
@Internal
public final class WindowSplitSerializer implements SimpleVersionedSerializer<WindowSplit> {
    private static final int VERSION = 3;

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(WindowSplit split) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        WindowRequest request = split.request;
        out.writeInt(split.slot);
        out.writeLong(split.ticket);
        out.writeLong(split.update);
        StateFormat.writeText(request.label, out);
        StateFormat.writePrompts(request.prompts, out);
        StateFormat.writePartition(request.partition, out);
        for (Range range : List.of(request.asked, request.kept, request.covered)) {
            StateFormat.writeRange(range, out);
        }
        out.writeBoolean(request.keepsUndated);
        out.writeBoolean(request.emitsRows);
        StateFormat.writeText(split.secretFingerprint, out);
        out.writeUTF(split.evidence.name());
        return out.getCopyOfBuffer();
    }

    @Override
    public WindowSplit deserialize(int version, byte[] bytes) throws IOException {
        return StateFormat.read(
                "split",
                version,
                VERSION,
                bytes,
                (stored, in) ->
                        new WindowSplit(
                                in.readInt(),
                                in.readLong(),
                                in.readLong(),
                                readRequest(stored, in),
                                StateFormat.readText(in),
                                stored < 3
                                        ? SchemaCheck.Evidence.LATER_ROWS
                                        : SchemaCheck.Evidence.valueOf(in.readUTF())));
    }

    private static WindowRequest readRequest(int version, DataInputDeserializer in)
            throws IOException {
        return new WindowRequest(
                StateFormat.readText(in),
                StateFormat.readPrompts(in),
                version == 1 ? List.of() : StateFormat.readPartition(in),
                StateFormat.readRange(in),
                StateFormat.readRange(in),
                StateFormat.readRange(in),
                in.readBoolean(),
                in.readBoolean());
    }
}
