package io.github.flinkworkday.connector.source.reader;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.source.event.StillReading;
import io.github.flinkworkday.connector.source.event.WindowOutcome;
import io.github.flinkworkday.connector.source.split.WindowSplit;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;

import javax.annotation.Nullable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * Reads the windows that it is given, and reports each to the enumerator, which alone has state.
 */
@Internal
public final class WorkdaySourceReader<T>
        extends SingleThreadMultiplexSourceReaderBase<ReportRow, T, WindowSplit, WindowSplit> {
    private final Downloads downloads;
    private final RowEmitter<T> emitter;
    private final Deque<SourceEvent> announcements = new ArrayDeque<>();

    /** Sent at the next poll, which never comes if the job stops with that checkpoint. */
    @Nullable private StillReading afterCheckpoint;

    public WorkdaySourceReader(
            Downloads downloads, RowEmitter<T> emitter, SourceReaderContext context) {
        super(
                new LastingFetcherManager(downloads, context.getConfiguration()),
                (row, output, split) -> emitter.emit(row, output),
                context.getConfiguration(),
                context);
        this.downloads = downloads;
        this.emitter = emitter;
        context.metricGroup().setPendingRecordsGauge(downloads.rowsSpooled::get);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
        if (afterCheckpoint != null) {
            context.sendSourceEventToCoordinator(afterCheckpoint);
            afterCheckpoint = null;
        }
        while (!announcements.isEmpty()) {
            emitter.announce(announcements.remove(), output, context.metricGroup());
        }
        return super.pollNext(output);
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        announcements.add(event);
        splitFetcherManager.getQueue().notifyAvailable();
    }

    @Override
    public void notifyNoMoreSplits() {
        ((LastingFetcherManager) splitFetcherManager).expectNoMoreSplits();
        super.notifyNoMoreSplits();
    }

    @Override
    protected void onSplitFinished(Map<String, WindowSplit> finished) {
        SourceReaderMetricGroup metrics = context.metricGroup();
        for (String splitId : finished.keySet()) {
            Downloads.Download download = downloads.finish(splitId);
            WindowOutcome outcome = requireNonNull(download.outcome);
            metrics.getIOMetricGroup().getNumBytesInCounter().inc(download.traffic.bytes());
            if (outcome.failure instanceof WorkdayException
                    && ((WorkdayException) outcome.failure).getKind()
                            == WorkdayException.Kind.DATA) {
                metrics.getNumRecordsInErrorsCounter().inc();
            }
            context.sendSourceEventToCoordinator(outcome);
        }
    }

    /**
     * A window cannot be resumed, as its rows may come in another order. The enumerator reissues
     * it.
     */
    @Override
    public List<WindowSplit> snapshotState(long checkpointId) {
        afterCheckpoint = new StillReading(checkpointId);
        splitFetcherManager.getQueue().notifyAvailable();
        return List.of();
    }

    @Override
    protected WindowSplit initializedState(WindowSplit split) {
        return split;
    }

    @Override
    protected WindowSplit toSplitType(String splitId, WindowSplit split) {
        return split;
    }

    /** The fetcher goes first, so that it does not mistake an aborted request for a failure. */
    @Override
    public void close() throws Exception {
        try (downloads) {
            super.close();
        }
    }
}
