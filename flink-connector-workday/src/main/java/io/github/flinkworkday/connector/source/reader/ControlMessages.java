package io.github.flinkworkday.connector.source.reader;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.source.event.UpdateEnd;
import io.github.flinkworkday.connector.source.split.StateFormat;
import io.github.flinkworkday.connector.update.PurgeRule;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.SweepScope;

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
    /** As releases before 0.3.0 wrote it: one range, and no rule for purges. */
    private static final byte PLAIN_SWEEP_END = 3;

    private static final byte STATUS = 4;
    private static final byte SWEEP_END = 7;

    private ControlMessages() {}

    public static boolean isSweepEnd(byte[] bytes) {
        return ReportRow.codeOf(bytes) == SWEEP_END || ReportRow.codeOf(bytes) == PLAIN_SWEEP_END;
    }

    public static boolean isStatus(byte[] bytes) {
        return ReportRow.codeOf(bytes) == STATUS;
    }

    /** Says that all rows of a sweep or snapshot have been emitted, the last in this update. */
    public static byte[] sweepEnd(long update, SweepScope sweep) throws IOException {
        DataOutputSerializer out = begin(SWEEP_END);
        out.writeLong(update);
        out.writeLong(sweep.firstUpdate);
        out.writeInt(sweep.covered.size());
        for (Range range : sweep.covered) {
            StateFormat.writeRange(range, out);
        }
        out.writeBoolean(sweep.coversUndated);
        out.writeUTF(sweep.purges.answer.name());
        out.writeLong(sweep.purges.firstRemovable);
        out.writeBoolean(sweep.purges.promised);
        out.writeLong(sweep.purges.oldestRemaining);
        for (List<String> partition : sweep.partitions) {
            StateFormat.writePartition(partition, out);
        }
        return out.getCopyOfBuffer();
    }

    public static UpdateEnd readSweepEnd(byte[] bytes) throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(bytes, 2, bytes.length - 2);
        if (ReportRow.codeOf(bytes) == PLAIN_SWEEP_END) {
            boolean coversUndated = in.readLong() == Range.NO_VALUE;
            long update = in.readLong();
            List<Range> covered = List.of(StateFormat.readRange(in));
            in.setBuffer(bytes, ReportRow.HEADER_LENGTH, bytes.length - ReportRow.HEADER_LENGTH);
            return new UpdateEnd(
                    update,
                    new SweepScope(
                            update,
                            covered,
                            coversUndated,
                            readPartitions(in),
                            SweepScope.Purges.NONE));
        }
        long update = in.readLong();
        long firstUpdate = in.readLong();
        List<Range> covered = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            covered.add(StateFormat.readRange(in));
        }
        boolean coversUndated = in.readBoolean();
        SweepScope.Purges purges =
                new SweepScope.Purges(
                        PurgeRule.Fate.valueOf(in.readUTF()),
                        in.readLong(),
                        in.readBoolean(),
                        in.readLong());
        return new UpdateEnd(
                update,
                new SweepScope(firstUpdate, covered, coversUndated, readPartitions(in), purges));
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

    private static List<List<String>> readPartitions(DataInputDeserializer in) throws IOException {
        List<List<String>> partitions = new ArrayList<>();
        while (in.available() > 0) {
            partitions.add(StateFormat.readPartition(in));
        }
        return partitions;
    }

    private static DataOutputSerializer begin(byte code) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(ReportRow.HEADER_LENGTH);
        out.writeByte(ReportRow.VERSION);
        out.writeByte(code);
        return out;
    }
}
