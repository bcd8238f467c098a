package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.source.event.StillReading;
import io.github.flinkworkday.connector.source.event.WindowOutcome;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.testing.Tables;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.connector.update.WindowResult;

import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The real enumerator within a model of Flink, stepped by a seed. As in Flink, the enumerator is
 * snapshotted before the readers, reports from a reader do not wait for its barrier, notifications
 * get skipped, and a partial failover rewinds one reader alone. An event sent at a moment when it
 * could harm the job (see {@link SendGuard}) fails the run.
 */
final class SimulatedJob implements SplitEnumeratorContext<WindowSplit> {
    private static final long FIRST_DAY = LocalDate.parse("2026-01-01").toEpochDay();
    private static final int CONCURRENCY = 3;

    /** A row of the report. */
    record Entry(int id, long day) {}

    /** How the job runs, and what is done to take a protection out. */
    enum Mode {
        POLLING,
        /** In the other modes no sweep reads a lost window again. */
        POLLING_WITH_SWEEPS,
        SINGLE_UPDATE,
        BATCH,
        /** The enumerator is told that a checkpoint is complete as soon as it has its snapshot. */
        POLLING_WITH_EARLY_CONFIRMATION
    }

    private static final class Reader {
        final Deque<WindowSplit> inbox = new ArrayDeque<>();
        final List<WindowSplit> working = new ArrayList<>();
        final Deque<WindowOutcome> outbox = new ArrayDeque<>();
        final List<Entry> emitted = new ArrayList<>();
        StillReading afterCheckpoint;
        boolean released;
    }

    private static final class Checkpoint {
        long id;
        byte[] enumerator;
        final Map<Integer, List<Entry>> emitted = new HashMap<>();
    }

    final List<Entry> report = new ArrayList<>();
    private final Random random;
    private final Mode mode;
    private final ReportTable table;
    private final int mostRows;
    private final List<Reader> readers = new ArrayList<>();
    private final Map<Integer, ReaderInfo> registered = new HashMap<>();
    private final List<Entry> beforeRescaling = new ArrayList<>();
    private WorkdayEnumerator enumerator;
    private Checkpoint completed = new Checkpoint();
    private Checkpoint pending;
    private long checkpoints;
    private long today;
    private final ManualTime time = new ManualTime(this::now);
    private boolean calm;
    private boolean mayBeStopping;

    SimulatedJob(long seed, Mode mode) {
        this.random = new Random(seed);
        this.mode = mode;
        this.mostRows = 3 + random.nextInt(20);
        this.table =
                Tables.journal(
                        "cursor.start",
                        "coalesce(current_offset(), date('2026-01-01'))",
                        "time-zone",
                        "UTC",
                        "scan.poll-interval",
                        polls() ? "1 min" : null,
                        "deletes.sweep-range",
                        polls() && mode != Mode.POLLING_WITH_SWEEPS ? "none" : null,
                        "scan.window-size",
                        random.nextBoolean() ? "auto" : 1 + random.nextInt(9) + " d",
                        "http.max-concurrent-requests",
                        "" + CONCURRENCY,
                        "http.max-retries",
                        "1000");
        today = FIRST_DAY + random.nextInt(60);
        for (long day = FIRST_DAY; day <= today; day++) {
            for (int rows = random.nextInt(5) - 2; rows > 0; rows--) {
                report.add(new Entry(report.size(), day));
            }
        }
        restart();
    }

    /** Runs with failures, then without until the source is done or has polled twice more. */
    List<Entry> run() {
        for (int steps = 50 + random.nextInt(400); steps > 0; steps--) {
            step();
        }
        calm = true;
        for (int polls = 0, steps = 0; polls < 3; steps++) {
            assertThat(steps).as("steps before the job ends").isLessThan(100_000);
            step();
            if (isIdle()) {
                if (readers.stream().allMatch(reader -> reader.released)) {
                    break;
                }
                assertThat(time.hasAlarm()).as("something to wait for").isTrue();
                polls += time.millisToAlarm() > 59_000 ? 1 : 0;
                ring();
            }
        }
        List<Entry> output = new ArrayList<>(beforeRescaling);
        readers.forEach(reader -> output.addAll(reader.emitted));
        return output;
    }

    private void step() {
        int index = random.nextInt(readers.size());
        Reader reader = readers.get(index);
        int dice = random.nextInt(calm ? 85 : 100);
        if (!registered.containsKey(index)) {
            registered.put(index, new ReaderInfo(index, "host"));
            enumerator.addReader(index);
        } else if (dice < 10 && reader.afterCheckpoint != null) {
            sayStillReading(index);
        } else if (dice < 20 && !reader.inbox.isEmpty()) {
            reader.working.add(reader.inbox.remove());
        } else if (dice < 40 && !reader.working.isEmpty()) {
            answer(reader, reader.working.remove(random.nextInt(reader.working.size())));
        } else if (dice < 60 && !reader.outbox.isEmpty()) {
            enumerator.handleSourceEvent(index, reader.outbox.remove());
        } else if (dice >= 60 && dice < 85 && mode != Mode.BATCH) {
            checkpointStep(index);
        } else if (dice >= 85 && dice < 93) {
            ring();
        } else if (dice >= 93 && dice < 97 && polls()) {
            today += random.nextInt(3);
            if (report.stream().filter(entry -> entry.day == today).count() < 3) {
                report.add(new Entry(report.size(), today));
            }
        } else if (dice == 97 || dice == 98) {
            failOver(index);
        } else if (dice == 99) {
            restart();
        }
    }

    private void answer(Reader reader, WindowSplit split) {
        WindowRequest request = split.request;
        List<Entry> rows =
                report.stream().filter(entry -> request.kept.contains(entry.day)).toList();
        if (rows.size() > mostRows) {
            reader.outbox.add(
                    WindowOutcome.failed(
                            split, 1, new RequestFailure(RequestFailure.Reason.TOO_LARGE, "406")));
        } else if (!calm && random.nextInt(6) == 0) {
            reader.outbox.add(
                    WindowOutcome.failed(
                            split,
                            1,
                            new RequestFailure(
                                    random.nextBoolean()
                                            ? RequestFailure.Reason.THROTTLED
                                            : RequestFailure.Reason.SERVER_ERROR,
                                    "busy")));
        } else {
            reader.emitted.addAll(request.emitsRows ? rows : List.of());
            Range days =
                    rows.stream()
                            .map(entry -> new Range(entry.day, entry.day))
                            .reduce(new Range(1, 0), Range::span);
            reader.outbox.add(
                    WindowOutcome.read(
                            split,
                            1,
                            new WindowResult(rows.size(), 0, days, 0),
                            new FieldTree(),
                            List.of(),
                            ""));
        }
    }

    private void sayStillReading(int index) {
        StillReading event = readers.get(index).afterCheckpoint;
        readers.get(index).afterCheckpoint = null;
        mayBeStopping &= event.checkpointId < checkpoints;
        enumerator.handleSourceEvent(index, event);
    }

    private void checkpointStep(int index) {
        if (pending == null && registered.size() == readers.size() && random.nextBoolean()) {
            pending = new Checkpoint();
            pending.id = ++checkpoints;
            mayBeStopping = true;
            pending.enumerator =
                    unchecked(
                            () ->
                                    new EnumeratorStateSerializer()
                                            .serialize(enumerator.snapshotState(pending.id)));
            if (mode == Mode.POLLING_WITH_EARLY_CONFIRMATION) {
                enumerator.notifyCheckpointComplete(pending.id);
            }
        } else if (awaitsBarrier(index)) {
            pending.emitted.put(index, List.copyOf(readers.get(index).emitted));
            Reader reader = readers.get(index);
            reader.afterCheckpoint = reader.released ? null : new StillReading(pending.id);
        } else if (pending != null && pending.emitted.size() == readers.size()) {
            Checkpoint ended = pending;
            pending = null;
            if (random.nextInt(5) == 0) {
                mayBeStopping = false;
                enumerator.notifyCheckpointAborted(ended.id);
            } else {
                completed = ended;
                if (random.nextInt(4) > 0) {
                    enumerator.notifyCheckpointComplete(completed.id);
                }
            }
        }
    }

    private void failOver(int index) {
        pending = null;
        mayBeStopping = false;
        registered.remove(index);
        readers.set(index, new Reader());
        readers.get(index).emitted.addAll(completed.emitted.getOrDefault(index, List.of()));
        enumerator.addSplitsBack(List.of(), index);
    }

    /** A full failover, at any parallelism. */
    private void restart() {
        completed.emitted.values().forEach(beforeRescaling::addAll);
        completed.emitted.clear();
        pending = null;
        mayBeStopping = false;
        time.close();
        registered.clear();
        readers.clear();
        IntStream.rangeClosed(0, random.nextInt(4)).forEach(index -> readers.add(new Reader()));
        EnumeratorState state =
                completed.enumerator == null
                        ? EnumeratorState.of(table, CursorState.FRESH, "")
                        : unchecked(
                                () ->
                                        new EnumeratorStateSerializer()
                                                .deserialize(
                                                        new EnumeratorStateSerializer()
                                                                .getVersion(),
                                                        completed.enumerator));
        enumerator = new WorkdayEnumerator("journal", table, state, this, time, random);
    }

    private void ring() {
        if (time.hasAlarm()) {
            time.pass(time.millisToAlarm());
        }
    }

    private boolean polls() {
        return mode != Mode.SINGLE_UPDATE && mode != Mode.BATCH;
    }

    private boolean isIdle() {
        return registered.size() == readers.size()
                && underWay() == 0
                && IntStream.range(0, readers.size()).noneMatch(this::owesAnswer);
    }

    private boolean owesAnswer(int index) {
        return awaitsBarrier(index) || readers.get(index).afterCheckpoint != null;
    }

    private boolean awaitsBarrier(int index) {
        return pending != null && !pending.emitted.containsKey(index);
    }

    private int underWay() {
        return readers.stream()
                .mapToInt(
                        reader ->
                                reader.inbox.size() + reader.working.size() + reader.outbox.size())
                .sum();
    }

    private static <T> T unchecked(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void assignSplits(SplitsAssignment<WindowSplit> assignment) {
        assignment
                .assignment()
                .forEach(
                        (index, splits) -> {
                            assertListens(index);
                            readers.get(index).inbox.addAll(splits);
                        });
        assertThat(underWay()).isLessThanOrEqualTo(CONCURRENCY);
    }

    @Override
    public void signalNoMoreSplits(int index) {
        assertListens(index);
        readers.get(index).released = true;
    }

    @Override
    public void sendEventToSourceReader(int index, SourceEvent event) {
        assertListens(index);
    }

    private void assertListens(int index) {
        assertThat(registered.containsKey(index) && !readers.get(index).released)
                .as("reader takes events")
                .isTrue();
        assertThat(mayBeStopping).as("reader may have stopped").isFalse();
        if (mode != Mode.POLLING_WITH_EARLY_CONFIRMATION) {
            assertThat(awaitsBarrier(index)).as("Flink would hold the event back").isFalse();
        }
    }

    @Override
    public SplitEnumeratorMetricGroup metricGroup() {
        return UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
    }

    @Override
    public int currentParallelism() {
        return readers.size();
    }

    @Override
    public Map<Integer, ReaderInfo> registeredReaders() {
        return registered;
    }

    @Override
    public <T> void callAsync(Callable<T> callable, BiConsumer<T, Throwable> handler) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <T> void callAsync(
            Callable<T> callable, BiConsumer<T, Throwable> handler, long delay, long period) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void runInCoordinatorThread(Runnable action) {
        throw new UnsupportedOperationException();
    }

    private Instant now() {
        return Instant.EPOCH.plus(Duration.ofDays(today));
    }
}
