package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

import static java.util.Objects.requireNonNull;

/**
 * The updates of one source, one after another, and what of them a failure can still undo.
 *
 * <p>Readers keep no state. A reader reports a window after emitting its rows, and Flink takes the
 * enumerator's snapshot before the readers', so a window that a snapshot calls read has all its
 * rows in that checkpoint. But when only a reader fails, the enumerator is not rolled back with it.
 * So each window stays on a list until a checkpoint that holds it has completed, and is read again
 * if its reader is lost before that.
 */
@Internal
public final class UpdateSequence {
    private static final long NO_CHECKPOINT = Long.MAX_VALUE;

    /** How far the clock of the process that set a mark may have been ahead of this one. */
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(5);

    private final Shape shape;
    private final Schedule schedule;
    private final WindowSizer sizer;
    private final List<Unconfirmed> unconfirmed = new ArrayList<>();

    /** Oldest first: where to go back to if an earlier update turns out to be lost. */
    private final Deque<Fallback> fallbacks = new ArrayDeque<>();

    private Progress progress;
    private long updates;
    @Nullable private Update latest;
    private boolean running;
    private boolean finished;
    private long nextPollMillis = CursorState.NEVER;
    private long sweptAtMillis;

    /**
     * When the last sweep ended. It counts as done only after the next update, by when its deletes
     * have surely been emitted.
     */
    private long unsettledSweepMillis = CursorState.NEVER;

    /**
     * The time of the last sweep as each checkpoint has it, from the last completed one on. A
     * failure goes back to the first.
     */
    private final NavigableMap<Long, Long> checkpointedSweeps = new TreeMap<>();

    public UpdateSequence(
            Shape shape, int concurrency, Schedule schedule, CursorState state, long nowMillis) {
        this.shape = shape;
        this.schedule = schedule;
        this.sizer = new WindowSizer(shape, concurrency);
        if (schedule.followsAnotherJob()) {
            sizer.continueAt(schedule.widthOfJobBefore);
        }
        this.updates = state.updates;
        this.sweptAtMillis =
                state.sweptAtMillis == CursorState.NEVER ? nowMillis : state.sweptAtMillis;
        checkpointedSweeps.put(Long.MIN_VALUE, sweptAtMillis);
        this.progress = state.progress;
        if (rewinds(schedule, state)) {
            progress = new Progress(schedule.rewindTo, progress.firstStart, progress.promptsProved);
        } else if (state.unfinished != null) {
            latest = new Update(updates, shape, sizer, state.unfinished);
            running = true;
        } else {
            finished = state.finished && !schedule.polls();
            if (progress.mark == null && schedule.initialOffset != null) {
                progress =
                        new Progress(
                                schedule.initialOffset,
                                progress.firstStart,
                                progress.promptsProved);
            }
        }
    }

    /** Whether {@code cursor.rewind-to} holds a value that restored state has not seen. */
    public static boolean rewinds(Schedule schedule, CursorState state) {
        return state.isRestored()
                && schedule.rewindTo != null
                && !schedule.rewindTo.equals(state.rewoundTo);
    }

    /** The update under way, which is begun now if one is due. */
    @Nullable
    public Update running(Instant now, long nowMillis) {
        if (!running && nowMillis >= dueAtMillis()) {
            begin(nextPlan(now, nowMillis));
        }
        return running ? latest : null;
    }

    /** When the next update begins, once the running one has ended. */
    public long dueAtMillis() {
        return finished ? Long.MAX_VALUE : Math.min(nextPollMillis, nextSweepMillis());
    }

    public boolean isFinished() {
        return finished;
    }

    /** False for an update that was given up while some of its requests were still out. */
    public boolean isRunning(Update update) {
        return running && update == latest;
    }

    public Progress progress() {
        return running ? requireNonNull(latest).progress() : progress;
    }

    /** Notes who has emitted a window that the running update calls read. */
    public void windowRead(int reader, Window window) {
        unconfirmed.add(new Unconfirmed(reader, window));
    }

    public void endUpdate(long nowMillis) {
        Update update = requireNonNull(latest);
        progress = update.progress();
        running = false;
        sweptAtMillis = Math.max(sweptAtMillis, unsettledSweepMillis);
        if (schedule.pollInterval == null) {
            finished = true;
        } else if (isSweep(update)) {
            unsettledSweepMillis = nowMillis;
        } else {
            nextPollMillis = nowMillis + schedule.pollInterval.toMillis();
        }
    }

    /** The reader is back at the last completed checkpoint, and what it emitted since is void. */
    public void readerLost(int reader) {
        unsettledSweepMillis = CursorState.NEVER;
        sweptAtMillis = checkpointedSweeps.firstEntry().getValue();
        if (!fallbacks.isEmpty()) {
            startOver(fallbacks.getFirst().progress);
        } else if (latest != null && !isResumable(latest)) {
            startOver(latest.plan.before);
        } else if (latest != null) {
            for (Iterator<Unconfirmed> all = unconfirmed.iterator(); all.hasNext(); ) {
                Unconfirmed read = all.next();
                if (read.reader == reader) {
                    all.remove();
                    latest.putBack(read.window);
                    running = true;
                    finished = false;
                }
            }
        }
    }

    public CursorState snapshot(long checkpointId) {
        unconfirmed.forEach(read -> read.checkpoint = Math.min(read.checkpoint, checkpointId));
        fallbacks.forEach(
                fallback -> fallback.checkpoint = Math.min(fallback.checkpoint, checkpointId));
        if (checkpointedSweeps.lastEntry().getValue() != sweptAtMillis) {
            checkpointedSweeps.put(checkpointId, sweptAtMillis);
        }
        Update open = running ? latest : null;
        return new CursorState(
                open == null ? progress : open.plan.before,
                updates,
                sweptAtMillis,
                schedule.rewindTo,
                finished,
                open != null && isResumable(open) && !open.owesProof() ? open.state() : null);
    }

    /** Covers all earlier checkpoints too, as their notifications may have been skipped. */
    public void confirm(long checkpointId) {
        unconfirmed.removeIf(read -> read.checkpoint <= checkpointId);
        fallbacks.removeIf(fallback -> fallback.checkpoint <= checkpointId);
        Long confirmed = checkpointedSweeps.floorKey(checkpointId);
        if (confirmed != null) {
            checkpointedSweeps.headMap(confirmed).clear();
        }
    }

    private UpdatePlan nextPlan(Instant now, long nowMillis) {
        if (schedule.givenPlan != null) {
            return schedule.givenPlan;
        }
        refuseFutureMark(now);
        // When both are due they take turns, so that neither starves.
        boolean sweep =
                nowMillis >= nextSweepMillis()
                        && latest != null
                        && (nowMillis < nextPollMillis || !isSweep(latest));
        return sweep
                ? shape.sweep(progress, now, schedule.sweepRange)
                : shape.next(progress, now, schedule.limits);
    }

    private void refuseFutureMark(Instant now) {
        Point mark = progress.mark;
        if (mark == null || !mark.toInstant(shape.zone).isAfter(now.plus(CLOCK_SKEW))) {
            return;
        }
        throw Errors.settings(
                "The mark, %s, lies in the future, so the rows until then would never be read. Check the clock and 'time-zone', or set '%s' to the date from which to read.",
                mark,
                updates == 0 && mark.equals(schedule.initialOffset)
                        ? "cursor.initial-offset"
                        : "cursor.rewind-to");
    }

    private long nextSweepMillis() {
        return schedule.sweepInterval == null
                ? Long.MAX_VALUE
                : Math.max(sweptAtMillis, unsettledSweepMillis) + schedule.sweepInterval.toMillis();
    }

    private void begin(UpdatePlan plan) {
        // If a fallback is in no checkpoint yet, going back to it repeats this update too, so no
        // second one is needed.
        if (latest != null
                && !unconfirmed.isEmpty()
                && (fallbacks.isEmpty() || fallbacks.getLast().checkpoint != NO_CHECKPOINT)) {
            fallbacks.add(
                    new Fallback(
                            latest.plan.before,
                            unconfirmed.get(unconfirmed.size() - 1).checkpoint));
        }
        unconfirmed.clear();
        latest = new Update(++updates, shape, sizer, plan);
        // A caller who plans updates may read few partitions at a time, and judges their prompts
        // itself.
        if (schedule.givenPlan == null) {
            latest.provePartitions();
        }
        running = true;
    }

    /** The next update gets a new number, since the keyed step may have seen the old ones. */
    private void startOver(Progress from) {
        progress = from;
        latest = null;
        running = false;
        nextPollMillis = CursorState.NEVER;
        unconfirmed.clear();
        fallbacks.clear();
    }

    /**
     * An update that deletes starts over instead. Its first half may have been read hours earlier,
     * or while the user lacked the rights whose loss stopped the job.
     */
    private boolean isResumable(Update update) {
        return !schedule.polls() || !update.plan.kind.findsDeletes();
    }

    private static boolean isSweep(Update update) {
        return update.plan.kind == UpdatePlan.Kind.SWEEP
                || update.plan.kind == UpdatePlan.Kind.FULL_SWEEP;
    }

    private static final class Unconfirmed {
        final int reader;
        final Window window;
        long checkpoint = NO_CHECKPOINT;

        Unconfirmed(int reader, Window window) {
            this.reader = reader;
            this.window = window;
        }
    }

    private static final class Fallback {
        final Progress progress;
        long checkpoint;

        Fallback(Progress progress, long checkpoint) {
            this.progress = progress;
            this.checkpoint = checkpoint;
        }
    }
}
