package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.source.ReportSource;
import io.github.flinkworkday.connector.source.event.UpdateEnd;
import io.github.flinkworkday.connector.source.reader.ControlMessages;
import io.github.flinkworkday.connector.source.reader.RowEmitter;
import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.SchedulerExecutionMode;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Function;

/** Puts a table's operators together: the source, the keyed step, and the making of records. */
@Internal
public final class Topology {
    private static final Logger LOG = LoggerFactory.getLogger(Topology.class);
    private static final TypeInformation<byte[]> BYTES =
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    private static final String SOURCE = "source";

    private final String name;
    private final ReportTable table;
    private final Function<String, Optional<String>> uids;

    /**
     * @param uids gives the uid of each operator by its role, if there is to be a fixed one
     */
    public Topology(String name, ReportTable table, Function<String, Optional<String>> uids) {
        this.name = name;
        this.table = table;
        this.uids = uids;
    }

    /** Uids that last as long as the name does. Savepoints hold them: they must not change. */
    public static Function<String, Optional<String>> uidsFrom(String name) {
        return role -> Optional.of(uid(name, role));
    }

    public static String sourceUid(String name) {
        return uid(name, SOURCE);
    }

    private static String uid(String name, String role) {
        return "workday:" + name + ":" + role;
    }

    /** Every row that is read, as the bytes of a {@link ReportRow}. */
    public SingleOutputStreamOperator<byte[]> rows(StreamExecutionEnvironment env, Clock calendar) {
        return rows(env, calendar, table.endpoint.address.path());
    }

    /**
     * @param dataset the report's name in the job's lineage
     */
    public SingleOutputStreamOperator<byte[]> rows(
            StreamExecutionEnvironment env, Clock calendar, String dataset) {
        if (table.schedule.polls() && !env.getCheckpointConfig().isCheckpointingEnabled()) {
            LOG.warn(
                    "{} polls without checkpoints, so any failure stops it for good. Set 'execution.checkpointing.interval'.",
                    name);
        }
        return finish(
                SOURCE,
                env.fromSource(
                        new ReportSource<>(
                                        name,
                                        table,
                                        calendar,
                                        new Packed(table.schedule.polls()),
                                        BYTES)
                                .asDataset(dataset),
                        WatermarkStrategy.noWatermarks(),
                        name));
    }

    /** One row for each key in batch mode; upserts and deletes in streaming mode. */
    public DataStream<byte[]> winners(DataStream<byte[]> rows, boolean batch) {
        return winners(rows, batch, false);
    }

    /**
     * @param retracts whether an upsert is preceded by the row that it replaces
     */
    public DataStream<byte[]> winners(DataStream<byte[]> rows, boolean batch, boolean retracts) {
        if (table.layout.key.isEmpty()) {
            return rows;
        }
        if (batch) {
            return finish(
                    "greatest",
                    byKey(rows)
                            .process(new GreatestVersion(table), BYTES)
                            .name(name + ": one row per key"));
        }
        SingleOutputStreamOperator<byte[]> changes =
                finish("upsert", keyedStep(rows, new UpsertOperator(name, table, retracts)));
        if (!table.deletes() && !table.guardsColumns()) {
            return changes;
        }
        // Only an operator that sees all keys can judge a mass loss. What follows is parallel
        // again.
        changes.setParallelism(1);
        // Reactive mode heeds only the maximum. Other jobs keep Flink's, since state can't change
        // it.
        if (rows.getExecutionEnvironment().getConfiguration().get(JobManagerOptions.SCHEDULER_MODE)
                == SchedulerExecutionMode.REACTIVE) {
            changes.setMaxParallelism(1);
        }
        return byKey(changes);
    }

    public <T> DataStream<T> records(
            DataStream<byte[]> winners, MapFunction<ReportRow, T> mapper, TypeInformation<T> type) {
        return finish(
                "records",
                winners.map(bytes -> mapper.map(new ReportRow(bytes)), type)
                        .name(name + ": records"));
    }

    /** Gives an operator its uid and the table's parallelism. */
    public <T> SingleOutputStreamOperator<T> finish(
            String role, SingleOutputStreamOperator<T> operator) {
        uids.apply(role).ifPresent(operator::uid);
        return table.parallelism == null ? operator : operator.setParallelism(table.parallelism);
    }

    private SingleOutputStreamOperator<byte[]> keyedStep(
            DataStream<byte[]> rows, UpsertOperator step) {
        String label = name + ": upserts";
        if (!table.deletes() || table.shape.cursorColumn().isEmpty()) {
            return byKey(rows).transform(label, BYTES, step);
        }
        SourceTransformation<?, ?, ?> source =
                (SourceTransformation<?, ?, ?>) rows.getTransformation();
        source.setCoordinatorListeningID(source.getUid());
        return byKey(rows)
                .transform(label, BYTES, new EnumeratorRelay.Factory(step, source.getUid()));
    }

    private static KeyedStream<byte[], String> byKey(DataStream<byte[]> rows) {
        return rows.keyBy(Topology::keyOf, Types.STRING);
    }

    static String keyOf(byte[] bytes) {
        return ControlMessages.isSweepEnd(bytes) ? "" : new ReportRow(bytes).key();
    }

    /** Emits rows as they were spooled, and the markers that {@link UpsertOperator} waits for. */
    private static final class Packed implements RowEmitter<byte[]> {
        private static final long serialVersionUID = 1L;

        private final boolean polls;

        private transient volatile long lastEndMillis;

        Packed(boolean polls) {
            this.polls = polls;
        }

        /**
         * Takes the gauge's name before Flink does, which would read an update's number as a moment
         * in 1970.
         */
        private void showLag(SourceReaderMetricGroup metrics) {
            boolean isFirst = lastEndMillis == 0;
            lastEndMillis = System.currentTimeMillis();
            if (isFirst) {
                metrics.gauge("watermarkLag", () -> System.currentTimeMillis() - lastEndMillis);
            }
        }

        @Override
        public void emit(ReportRow row, SourceOutput<byte[]> output) {
            output.collect(row.bytes);
        }

        @Override
        public void announce(
                SourceEvent event, SourceOutput<byte[]> output, SourceReaderMetricGroup metrics)
                throws IOException {
            if (event instanceof UpdateStatus) {
                output.collect(ControlMessages.status((UpdateStatus) event));
            } else if (polls) {
                UpdateEnd end = (UpdateEnd) event;
                if (end.sweep != null) {
                    output.collect(ControlMessages.sweepEnd(end.update, end.sweep));
                }
                showLag(metrics);
                output.emitWatermark(new Watermark(end.update));
            }
        }
    }
}
