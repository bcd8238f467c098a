package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.row.RowUnpacker;
import io.github.flinkworkday.connector.source.event.WindowOutcome;
import io.github.flinkworkday.connector.source.reader.Downloads;
import io.github.flinkworkday.connector.source.reader.RowEmitter;
import io.github.flinkworkday.connector.source.reader.WorkdaySourceReader;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.DatedTableFactory;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.UpdateSequence;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.connector.testutils.source.reader.TestingReaderContext;
import org.apache.flink.connector.testutils.source.reader.TestingReaderOutput;
import org.apache.flink.connector.testutils.source.reader.TestingSplitEnumeratorContext;
import org.apache.flink.util.IOUtils;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import java.time.Duration;
import java.util.List;
import java.util.Random;

/**
 * The real enumerator and one real reader against a tenant, in the test's thread and with the
 * test's time. Unlike a job, it shows exactly what was emitted and stored when it failed.
 */
final class SteppedSource implements AfterEachCallback {
    private static final Duration POLL_INTERVAL = Duration.ofHours(1);

    private final TestingReaderContext readerContext = new TestingReaderContext();
    private final TestingReaderOutput<ReportRow> output = new TestingReaderOutput<>();
    private final ManualTime time = new ManualTime(() -> DatedTableFactory.now);
    private TestingSplitEnumeratorContext<WindowSplit> context;
    private ReportTable table;
    private WorkdayEnumerator enumerator;
    private WorkdaySourceReader<ReportRow> reader;
    private int answered;
    private long checkpoints;

    /** Starts to poll a table keyed by ID, and goes as far as it can without waiting. */
    void start(Journal journal) throws Exception {
        start(journal, Journal.COLUMNS, List.of("ID"));
    }

    /** The first column must be text. */
    void start(Journal journal, String columns, List<String> key) throws Exception {
        journal.set("scan.poll-interval", POLL_INTERVAL.toMinutes() + " min");
        table = ReportTable.standalone(journal.options, Tables.columns(columns), key);
        startFrom(EnumeratorState.of(table, CursorState.FRESH, ""));
    }

    /** Starts anew from a checkpoint taken now. */
    void restore() throws Exception {
        EnumeratorState state = snapshot();
        IOUtils.closeAll(enumerator, reader);
        startFrom(state);
    }

    void poll() throws Exception {
        pass(POLL_INTERVAL.toMillis());
    }

    /** Moves time on, and goes as far as the source then can without waiting. */
    void pass(long passingMillis) throws Exception {
        time.pass(passingMillis);
        answerAll();
    }

    /** The first column of the rows emitted since the last call. */
    List<String> takeRows() {
        RowUnpacker unpacker = new RowUnpacker(table.layout, new int[] {0});
        List<String> rows =
                output.getEmittedRecords().stream()
                        .map(row -> unpacker.unpack(row.copyOfRow(), 0).getString(0).toString())
                        .toList();
        output.clearEmittedRecords();
        return rows;
    }

    /** The mark in a checkpoint taken now, counting the windows of an unfinished update. */
    Point mark() throws Exception {
        EnumeratorState state = snapshot();
        abortCheckpoint();
        return new UpdateSequence(
                        table.shape, table.concurrency, table.schedule, state.cursor, time.millis())
                .progress()
                .mark;
    }

    /** Begins a checkpoint or a stop, which look alike until the reader is polled again. */
    EnumeratorState snapshot() {
        EnumeratorState state = enumerator.snapshotState(++checkpoints);
        reader.snapshotState(checkpoints);
        return state;
    }

    void completeCheckpoint() throws Exception {
        enumerator.notifyCheckpointComplete(checkpoints);
        answerAll();
    }

    void abortCheckpoint() throws Exception {
        enumerator.notifyCheckpointAborted(checkpoints);
        answerAll();
    }

    /** As Flink does unless the job stops: polls the reader for as long as it asks for that. */
    void goOn() throws Exception {
        pollReader();
        answerAll();
    }

    @Override
    public void afterEach(ExtensionContext ignored) throws Exception {
        IOUtils.closeAll(enumerator, reader);
    }

    private void startFrom(EnumeratorState state) throws Exception {
        answered = 0;
        context = new TestingSplitEnumeratorContext<>(1);
        reader = new WorkdaySourceReader<>(new Downloads(table), new RowsOnly(), readerContext);
        enumerator = new WorkdayEnumerator("journal", table, state, context, time, new Random(1));
        context.registerReader(0, "localhost");
        enumerator.addReader(0);
        answerAll();
    }

    /** One window at a time, so that the tenant sees them in the order of their assignment. */
    private void answerAll() throws Exception {
        while (answered < assigned().size()) {
            reader.addSplits(List.of(assigned().get(answered++)));
            do {
                reader.isAvailable().get();
            } while (pollReader().stream().noneMatch(WindowOutcome.class::isInstance));
        }
    }

    /** Gives the events that the reader sent, which the enumerator has then handled. */
    private List<SourceEvent> pollReader() throws Exception {
        readerContext.clearSentEvents();
        while (reader.isAvailable().isDone()) {
            reader.pollNext(output);
        }
        List<SourceEvent> events = readerContext.getSentEvents();
        events.forEach(event -> enumerator.handleSourceEvent(0, event));
        return events;
    }

    private List<WindowSplit> assigned() {
        var assignment = context.getSplitAssignments().get(0);
        return assignment == null ? List.of() : assignment.getAssignedSplits();
    }

    private static final class RowsOnly implements RowEmitter<ReportRow> {
        private static final long serialVersionUID = 1L;

        @Override
        public void emit(ReportRow row, SourceOutput<ReportRow> out) {
            out.collect(row);
        }
    }
}
