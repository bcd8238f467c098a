package io.github.flinkworkday.connector.batch;

import io.github.flinkworkday.connector.source.event.UpdateStatus;
import io.github.flinkworkday.connector.source.reader.ControlMessages;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Schedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.upsert.Metadata;
import io.github.flinkworkday.connector.upsert.OutputRows;
import io.github.flinkworkday.connector.upsert.Topology;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One update in a batch job, for a caller who keeps the progress outside Flink. */
@Internal
public final class PlannedUpdate {
    private static final String STATUS = "workday-update-status";

    private PlannedUpdate() {}

    /**
     * The table's columns and then the metadata, of every row that is read. A key may come in
     * several responses: the caller keeps its greatest sequence, and on a tie the latest {@link
     * Metadata#FETCHED_AT}. A database does that far faster than a shuffle and a sort would.
     *
     * @param before the slice of a long update that this one follows, at the same pace
     */
    public static DataStream<RowData> rows(
            StreamExecutionEnvironment env,
            String name,
            ReportTable declared,
            UpdatePlan plan,
            List<Metadata> metadata,
            TypeInformation<RowData> type,
            @Nullable UpdateStatus before) {
        List<String> columns = declared.layout.type.getFieldNames();
        ReportTable table =
                declared.with(
                        declared.layout.reading(columns, metadata.contains(Metadata.RAW)),
                        Schedule.of(plan, before == null ? 0 : before.windowWidth));
        Topology topology = new Topology(name, table, role -> Optional.empty());
        // The calendar starts at the plan's time and keeps running, since a sweep's last request
        // depends on the day that it is sent.
        Clock calendar =
                Clock.offset(Clock.systemUTC(), Duration.between(Instant.now(), plan.began));
        DataStream<byte[]> read = topology.rows(env, calendar);
        DataStream<byte[]> rows =
                topology.finish(
                        "status", read.filter(new StatusRecorder()).name(name + ": status"));
        return topology.records(
                rows, new OutputRows(table, columns, metadata, RowKind.INSERT)::convert, type);
    }

    /** The latest status among a job's accumulators. That of a finished job is complete. */
    public static Optional<UpdateStatus> status(Map<String, Object> accumulators) {
        return ((List<?>) accumulators.getOrDefault(STATUS, List.of()))
                .stream()
                        .map(bytes -> ControlMessages.readStatus((byte[]) bytes))
                        .max(
                                Comparator.<UpdateStatus, Boolean>comparing(
                                                status -> status.complete)
                                        .thenComparingInt(status -> status.windows)
                                        .thenComparingLong(status -> status.requests));
    }

    /** Moves each status out of the stream and into an accumulator. */
    private static final class StatusRecorder extends RichFilterFunction<byte[]> {
        private static final long serialVersionUID = 1L;

        private transient Latest latest;

        @Override
        public void open(OpenContext context) {
            latest = new Latest();
            getRuntimeContext().addAccumulator(STATUS, latest);
        }

        @Override
        public boolean filter(byte[] bytes) {
            boolean isStatus = ControlMessages.isStatus(bytes);
            if (isStatus) {
                latest.add(bytes);
            }
            return !isStatus;
        }
    }

    /**
     * Keeps a subtask's last value. The list is replaced, since heartbeats read it from another
     * thread.
     */
    private static final class Latest implements Accumulator<byte[], ArrayList<byte[]>> {
        private static final long serialVersionUID = 1L;

        private volatile ArrayList<byte[]> values = new ArrayList<>();

        @Override
        public void add(byte[] value) {
            values = new ArrayList<>(List.of(value));
        }

        @Override
        public ArrayList<byte[]> getLocalValue() {
            return values;
        }

        @Override
        public void resetLocal() {
            values = new ArrayList<>();
        }

        @Override
        public void merge(Accumulator<byte[], ArrayList<byte[]>> other) {
            ArrayList<byte[]> merged = new ArrayList<>(values);
            merged.addAll(other.getLocalValue());
            values = merged;
        }

        @Override
        public Latest clone() {
            Latest copy = new Latest();
            copy.values = values;
            return copy;
        }
    }
}
