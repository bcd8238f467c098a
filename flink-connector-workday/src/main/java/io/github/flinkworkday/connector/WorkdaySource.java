package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.source.ReportSource;
import io.github.flinkworkday.connector.source.enumerator.EnumeratorState;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.upsert.Topology;

import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;

import java.time.Clock;

/**
 * Reads a Workday custom report in a DataStream job.
 *
 * <p>{@link #upserts} gives what a table needs: the winning version of each key, and only real
 * changes. Passed to {@code fromSource}, this gives every row that each update reads, at least once
 * and in no order.
 *
 * @param <T> the type of the records
 */
@PublicEvolving
public final class WorkdaySource<T>
        implements Source<T, WindowSplit, EnumeratorState>,
                ResultTypeQueryable<T>,
                LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    private final ReportTable table;
    private final RecordMaker<T> records;
    private final ReportSource<T> source;

    WorkdaySource(ReportTable table, RecordMaker<T> records, TypeInformation<T> type) {
        String name = table.endpoint.address.path().replaceFirst(".*/", "");
        this.table = table;
        this.records = records;
        this.source = new ReportSource<>(name, table, Clock.systemUTC(), records, type);
    }

    public static <T> WorkdaySourceBuilder<T> builder() {
        return new WorkdaySourceBuilder<>();
    }

    /**
     * Adds the source and its keyed step to a job. All changes of a key leave one subtask in order;
     * key the stream before changing its parallelism, to keep them so.
     *
     * @param name names the operators and makes their uids, so it must stay the same for a
     *     savepoint to restore
     */
    public DataStream<Change<T>> upserts(StreamExecutionEnvironment env, String name) {
        if (table.layout.key.isEmpty()) {
            throw Errors.settings("Upserts need a key. Call setPrimaryKey on the builder.");
        }
        boolean batch =
                !table.schedule.polls()
                        && env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
                                == RuntimeExecutionMode.BATCH;
        Topology topology = new Topology(name, table, Topology.uidsFrom(name));
        return topology.records(
                topology.winners(topology.rows(env, Clock.systemUTC()), batch),
                records::makeChange,
                Change.typeOf(getProducedType()));
    }

    @Override
    public Boundedness getBoundedness() {
        return source.getBoundedness();
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return source.getProducedType();
    }

    @Override
    public LineageVertex getLineageVertex() {
        return source.getLineageVertex();
    }

    @Internal
    @Override
    public SourceReader<T, WindowSplit> createReader(SourceReaderContext context) {
        return source.createReader(context);
    }

    @Internal
    @Override
    public SplitEnumerator<WindowSplit, EnumeratorState> createEnumerator(
            SplitEnumeratorContext<WindowSplit> context) {
        return source.createEnumerator(context);
    }

    @Internal
    @Override
    public SplitEnumerator<WindowSplit, EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<WindowSplit> context, EnumeratorState state) {
        return source.restoreEnumerator(context, state);
    }

    @Internal
    @Override
    public SimpleVersionedSerializer<WindowSplit> getSplitSerializer() {
        return source.getSplitSerializer();
    }

    @Internal
    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
        return source.getEnumeratorCheckpointSerializer();
    }
}
