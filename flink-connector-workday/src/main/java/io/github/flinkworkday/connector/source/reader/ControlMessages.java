package io.github.flinkworkday.connector.source.reader;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.source.event.UpdateEnd;
import io.github.flinkworkday.connector.source.split.StateFormat;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.annotation.Internal;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.InstantiationUtil;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a reader says between its rows. These travel in the same stream of bytes, and so begin as a
 * {@link ReportRow} does: with the format's version and a code, which no kind of row has. An
 * unaligned checkpoint can hold them.
 */
@Internal
public final class ControlMessages {
    private static final byte SWEEP_END = 3;
    private static final byte STATUS = 4;

    private ControlMessages() {}

    public static boolean isSweepEnd(byte[] bytes) {
        return ReportRow.codeOf(bytes) == SWEEP_END;
    }

    public static boolean isStatus(byte[] bytes) {
        return ReportRow.codeOf(bytes) == STATUS;
    }

    /** Says that all rows of a sweep or snapshot have been emitted. */
    public static byte[] sweepEnd(UpdateEnd end) throws IOException {
        DataOutputSerializer out = begin(SWEEP_END);
        out.writeLong(end.coversUndated ? Range.NO_VALUE : 0);
        out.writeLong(end.update);
        StateFormat.writeRange(end.covered, out);
        out.write(new byte[ReportRow.HEADER_LENGTH - out.length()]);
        for (List<String> partition : end.partitions) {
            StateFormat.writePartition(partition, out);
        }
        return out.getCopyOfBuffer();
    }

    public static UpdateEnd readSweepEnd(byte[] bytes) throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(bytes, 2, bytes.length - 2);
        boolean coversUndated = in.readLong() == Range.NO_VALUE;
        long update = in.readLong();
        Range covered = StateFormat.readRange(in);
        in.setBuffer(bytes, ReportRow.HEADER_LENGTH, bytes.length - ReportRow.HEADER_LENGTH);
        List<List<String>> partitions = new ArrayList<>();
        while (in.available() > 0) {
            partitions.add(StateFormat.readPartition(in));
        }
        return new UpdateEnd(update, true, covered, coversUndated, partitions);
    }

    public static byte[] status(UpdateStatus status) throws IOException {
        DataOutputSerializer out = begin(STATUS);
        out.write(InstantiationUtil.serializeObject(status));
        return out.getCopyOfBuffer();
    }

    public static UpdateStatus readStatus(byte[] bytes) {
        try {
            return InstantiationUtil.deserializeObject(
                    Arrays.copyOfRange(bytes, 2, bytes.length),
                    UpdateStatus.class.getClassLoader());
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(
                    "The cluster runs another version of the Workday connector", e);
        }
    }

    private static DataOutputSerializer begin(byte code) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(ReportRow.HEADER_LENGTH);
        out.writeByte(ReportRow.VERSION);
        out.writeByte(code);
        return out;
    }
}
