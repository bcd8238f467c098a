package io.github.flinkworkday.connector.source;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.source.enumerator.EnumeratorState;
import io.github.flinkworkday.connector.source.enumerator.EnumeratorStateSerializer;
import io.github.flinkworkday.connector.source.enumerator.RefusingEnumerator;
import io.github.flinkworkday.connector.source.enumerator.Timekeeper;
import io.github.flinkworkday.connector.source.enumerator.WorkdayEnumerator;
import io.github.flinkworkday.connector.source.reader.Downloads;
import io.github.flinkworkday.connector.source.reader.RowEmitter;
import io.github.flinkworkday.connector.source.reader.WorkdaySourceReader;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.source.split.WindowSplitSerializer;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.CursorState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;

import java.time.Clock;
import java.util.Random;

/** Every row that the updates of a table read, at least once and in no order. */
@Internal
public final class ReportSource<T>
        implements Source<T, WindowSplit, EnumeratorState>,
                ResultTypeQueryable<T>,
                LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    private final String name;
    private final ReportTable table;
    private final Clock calendar;
    private final RowEmitter<T> emitter;
    private final TypeInformation<T> type;
    private String dataset;

    /**
     * @param calendar says what day it is, and must be serializable
     */
    public ReportSource(
            String name,
            ReportTable table,
            Clock calendar,
            RowEmitter<T> emitter,
            TypeInformation<T> type) {
        this.name = name;
        this.table = table;
        this.calendar = calendar;
        this.emitter = emitter;
        this.type = type;
        this.dataset = table.endpoint.address.path();
    }

    /** Gives lineage another name than the report's path. */
    public ReportSource<T> asDataset(String dataset) {
        this.dataset = dataset;
        return this;
    }

    @Override
    public Boundedness getBoundedness() {
        return table.schedule.polls() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
    }

    @Override
    public SourceReader<T, WindowSplit> createReader(SourceReaderContext context) {
        try {
            return new WorkdaySourceReader<>(new Downloads(table), emitter, context);
        } catch (WorkdayException e) {
            throw Errors.failingJob(e);
        }
    }

    @Override
    public SplitEnumerator<WindowSplit, EnumeratorState> createEnumerator(
            SplitEnumeratorContext<WindowSplit> context) {
        return restoreEnumerator(context, EnumeratorState.of(table, CursorState.FRESH, ""));
    }

    @Override
    public SplitEnumerator<WindowSplit, EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<WindowSplit> context, EnumeratorState state) {
        try {
            return new WorkdayEnumerator(
                    name,
                    table,
                    state,
                    context,
                    new Timekeeper.Real(calendar, context),
                    new Random());
        } catch (WorkdayException e) {
            return new RefusingEnumerator(Errors.failingJob(e));
        }
    }

    @Override
    public SimpleVersionedSerializer<WindowSplit> getSplitSerializer() {
        return new WindowSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
        return new EnumeratorStateSerializer();
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return type;
    }

    @Override
    public LineageVertex getLineageVertex() {
        return new ReportLineage(table.endpoint.address, dataset, getBoundedness());
    }
}
