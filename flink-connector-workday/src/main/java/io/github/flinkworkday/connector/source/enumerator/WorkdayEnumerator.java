package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.driver.UpdateDriver;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.source.event.StillReading;
import io.github.flinkworkday.connector.source.event.UpdateEnd;
import io.github.flinkworkday.connector.source.event.VersionsMayRemain;
import io.github.flinkworkday.connector.source.event.WindowOutcome;
import io.github.flinkworkday.connector.source.split.WindowSplit;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.SweepScope;
import io.github.flinkworkday.connector.update.Update;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.UpdateSequence;
import io.github.flinkworkday.connector.update.Window;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

import static java.util.Objects.requireNonNull;

/**
 * Hands the windows of an {@link UpdateDriver} to readers, one attempt at a time. All waiting and
 * retrying happens here, so limits on requests hold for the table as a whole. {@link
 * UpdateSequence} explains the checkpoints.
 */
@Internal
public final class WorkdayEnumerator implements SplitEnumerator<WindowSplit, EnumeratorState> {

    private final ReportTable table;
    private final SplitEnumeratorContext<WindowSplit> context;
    private final Timekeeper time;

    private final UpdateSequence updates;
    private final UpdateDriver driver;
    private final UpdateLog log;
    private final SendGuard sendGuard = new SendGuard();
    private final RepeatGuard repeatGuard;
    private final Map<Long, Assignment> assignments = new LinkedHashMap<>();

    /** Readers that were told to finish. Flink still lists them, but they take nothing more. */
    private final Set<Integer> released = new HashSet<>();

    /** What a reader that registers late must still hear of the last update. */
    private List<SourceEvent> ending = List.of();

    private String secretFingerprint;
    private long nextTicket;
    private int lastReader = -1;
    private boolean stopped;

    public WorkdayEnumerator(
            String name,
            ReportTable table,
            EnumeratorState state,
            SplitEnumeratorContext<WindowSplit> context,
            Timekeeper time,
            Random random) {

        this.table = table;
        this.context = context;
        this.time = time;

        this.updates =
                new UpdateSequence(
                        table.shape,
                        table.concurrency,
                        table.schedule,
                        state.resumeFor(table, name),
                        time.millis());
        this.repeatGuard = new RepeatGuard(name, table, state.cursor);
        this.secretFingerprint = state.secretFingerprint;
        this.driver = new UpdateDriver(table, random);
        this.log = new UpdateLog(name, table, EnumeratorMetrics.in(context.metricGroup()));
        // Random, so that an outcome meant for the enumerator before a failover matches none of
        // these tickets.
        this.nextTicket = random.nextLong();
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public void addReader(int reader) {
        released.remove(reader);
        advanceAfter(() -> announceEnd(reader));
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        if (event instanceof StillReading) {
            advanceAfter(() -> sendGuard.stillReading(reader, ((StillReading) event).checkpointId));
            return;
        }
        if (event instanceof VersionsMayRemain) {
            advanceAfter(() -> updates.sweepAllAgain(time.now()));
            return;
        }
        WindowOutcome outcome = (WindowOutcome) event;
        Assignment assignment = assignments.remove(outcome.ticket);
        advanceAfter(() -> handleOutcome(assignment, outcome));
    }

    /** Flink's list is of no use here: it lacks the splits assigned before the last checkpoint. */
    @Override
    public void addSplitsBack(List<WindowSplit> ignored, int reader) {
        stoppingAtErrors(repeatGuard::backAtLastCheckpoint);
        for (Iterator<Assignment> all = assignments.values().iterator(); all.hasNext(); ) {
            Assignment assignment = all.next();
            if (assignment.reader == reader) {
                all.remove();
                assignment.update.putBack(assignment.window);
                driver.release();
            }
        }
        updates.readerLost(reader);
        sendGuard.readerLost();
        if (table.schedule.polls() || !updates.isFinished()) {
            ending = List.of();
        }
    }

    @Override
    public EnumeratorState snapshotState(long checkpointId) {
        sendGuard.snapshotTaken(checkpointId);
        CursorState cursor = updates.snapshot(checkpointId);
        repeatGuard.snapshotTaken(checkpointId, cursor);
        return EnumeratorState.of(table, cursor, secretFingerprint);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        updates.confirm(checkpointId);
        repeatGuard.completed(checkpointId);
        advanceAfter(() -> sendGuard.completed(checkpointId));
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) {
        advanceAfter(() -> sendGuard.aborted(checkpointId));
    }

    @Override
    public void close() {
        stopped = true;
        time.close();
    }

    private void advanceAfter(Runnable step) {
        stoppingAtErrors(step);
        stoppingAtErrors(this::advance);
    }

    private void stoppingAtErrors(Runnable step) {
        if (stopped) {
            return;
        }
        try {
            step.run();
        } catch (WorkdayException e) {
            // Events keep coming until the job is down, and must start no more requests.
            stopped = true;
            throw Errors.failingJob(e.afterRequests(driver.requests()));
        }
    }

    private void advance() {
        List<Integer> readers = new ArrayList<>(context.registeredReaders().keySet());
        readers.removeAll(released);
        if (readers.isEmpty() || !sendGuard.allowsSendingTo(readers)) {
            return;
        }
        long millis = time.millis();
        Update update = running(millis);
        while (update != null && update.isComplete(time.now())) {
            end(update, readers, millis);
            update = running(millis);
        }
        if (update != null) {
            send(update, readers, millis);
        } else if (updates.isFinished()) {
            readers.forEach(context::signalNoMoreSplits);
            released.addAll(readers);
        } else {
            wakeAt(updates.dueAtMillis());
        }
        log.show(updates.progress(), update == null ? 0 : update.windowsWaiting());
    }

    @Nullable
    private Update running(long millis) {
        Update update = updates.running(time.now(), millis);
        if (update != null && !driver.hasBegun(update)) {
            driver.begin(update);
            log.began(millis);
        }
        return update;
    }

    private void send(Update update, List<Integer> readers, long millis) {
        long dueAt = driver.dueAt(time.now());
        for (; dueAt <= millis; dueAt = driver.dueAt(time.now())) {
            Window window = driver.take(millis);
            WindowSplit split =
                    new WindowSplit(
                            freeSlot(),
                            nextTicket++,
                            update.number,
                            driver.requestFor(window),
                            secretFingerprint,
                            driver.evidence());
            lastReader = leastBusy(readers);
            assignments.put(split.ticket, new Assignment(lastReader, update, window, split));
            log.sent();
            showStatus(lastReader);
            context.assignSplit(split, lastReader);
        }
        if (dueAt != UpdateDriver.NEVER) {
            wakeAt(dueAt);
        }
    }

    /**
     * @param assignment null if its reader was lost, or it was another enumerator's
     */
    private void handleOutcome(@Nullable Assignment assignment, WindowOutcome outcome) {
        if (assignment == null) {
            return;
        }
        if (!updates.isRunning(assignment.update)) {
            driver.release();
            return;
        }
        driver.answered(outcome.requests);
        log.answered(outcome.requests);
        if (outcome.result != null) {
            secretFingerprint = outcome.secretFingerprint;
            driver.read(assignment.window, outcome.result, outcome.fields, outcome.badRows);
            updates.windowRead(assignment.reader, assignment.window);
            log.read(outcome.result);
            showStatus(assignment.reader);
        } else if (outcome.failure instanceof RequestFailure) {
            RequestFailure failure = (RequestFailure) outcome.failure;
            String next =
                    driver.failed(assignment.window, failure, time.millis())
                            .map(delay -> "Asking again in " + delay.toMillis() + " ms.")
                            .orElse("Asking for each half.");
            log.retrying(assignment.split.request.label, failure, next);
        } else {
            throw (WorkdayException) requireNonNull(outcome.failure);
        }
    }

    private void showStatus(int reader) {
        if (table.schedule.givenPlan != null) {
            context.sendEventToSourceReader(reader, driver.status(/* complete= */ false));
        }
    }

    private void end(Update update, List<Integer> readers, long millis) {
        SweepScope sweep = updates.endUpdate(millis).orElse(null);
        updates.checkedAt(update.plan.began).ifPresent(log::checked);
        boolean partOfSweep = updates.isSweeping() && update.plan.kind == UpdatePlan.Kind.BACKFILL;
        log.ended(
                update,
                partOfSweep ? UpdatePlan.Kind.SWEEP : update.plan.kind,
                driver.requests(),
                driver.fields(),
                millis);
        ending =
                List.of(
                        table.schedule.givenPlan != null
                                ? driver.status(/* complete= */ true)
                                : new UpdateEnd(update.number, sweep));
        readers.forEach(this::announceEnd);
    }

    private void announceEnd(int reader) {
        ending.forEach(event -> context.sendEventToSourceReader(reader, event));
    }

    private void wakeAt(long millis) {
        time.wakeAt(millis, () -> advanceAfter(() -> {}));
    }

    private int freeSlot() {
        BitSet used = new BitSet();
        assignments.values().forEach(assignment -> used.set(assignment.split.slot));
        return used.nextClearBit(0);
    }

    /** The reader with the fewest windows. Readers that are equally busy take turns. */
    private int leastBusy(List<Integer> readers) {
        return Collections.min(
                readers,
                Comparator.comparingLong(this::windowsOf).thenComparingInt(this::placeInLine));
    }

    private long windowsOf(int reader) {
        return assignments.values().stream()
                .filter(assignment -> assignment.reader == reader)
                .count();
    }

    private int placeInLine(int reader) {
        return Math.floorMod(reader - lastReader - 1, context.currentParallelism());
    }

    /** A window that a reader is working on. */
    private static final class Assignment {
        final int reader;
        final Update update;
        final Window window;
        final WindowSplit split;

        Assignment(int reader, Update update, Window window, WindowSplit split) {
            this.reader = reader;
            this.update = update;
            this.window = window;
            this.split = split;
        }
    }
}
