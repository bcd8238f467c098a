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
import java.util.Optional;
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
    private SweepProgress sweeps;

    /** The one that the latest update belongs to, and whether it has more updates to make. */
    @Nullable private Sweep sweep;

    private boolean sweepGoesOn;
    private boolean sweepIsDue;
    private boolean latestSweepReadsAll;

    /**
     * A sweep counts as done only after the next update, by when the keyed step has surely taken in
     * its deletes.
     */
    private SweepProgress settledSweeps;

    /**
     * Those as each checkpoint has them, from the last completed one on. A failure goes back to the
     * first.
     */
    private final NavigableMap<Long, SweepProgress> checkpointedSweeps = new TreeMap<>();

    public UpdateSequence(
            Shape shape, int concurrency, Schedule schedule, CursorState state, long nowMillis) {
        this.shape = shape;
        this.schedule = schedule;
        this.sizer = new WindowSizer(shape, concurrency);
        if (schedule.followsAnotherJob()) {
            sizer.continueAt(schedule.widthOfJobBefore);
        }
        this.updates = state.updates;
        this.sweeps = state.sweeps.startedAt(nowMillis);
        if (schedule.rewindTo != null && rewinds(schedule, state) && sweepsAtAll()) {
            sweeps = sweeps.owing(Days.ALL.from(dayOf(schedule.rewindTo)));
        }
        this.settledSweeps = sweeps;
        checkpointedSweeps.put(Long.MIN_VALUE, sweeps);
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

    /** Returns what the update completes, if that finds deletes. */
    public Optional<SweepScope> endUpdate(long nowMillis) {
        Update update = requireNonNull(latest);
        progress = update.progress();
        running = false;
        if (schedule.pollInterval == null) {
            finished = true;
            return Optional.empty();
        }
        if (sweep != null) {
            return endPartOf(sweep, update, nowMillis);
        }
        nextPollMillis = nowMillis + schedule.pollInterval.toMillis();
        if (!shape.isIncremental()) {
            return Optional.of(SweepScope.of(update, shape, SweepScope.Purges.NONE));
        }
        long today = dayOf(Point.of(update.plan.began));
        sweeps = sweeps.afterIncrement(update, today);
        settledSweeps = sweeps;
        sweepIsDue = sweepsAtAll() && Sweep.isDue(shape, schedule.sweeps, sweeps, progress, today);
        return Optional.empty();
    }

    /** The time since which each day that sweeps cover has been compared with the report. */
    public Optional<Instant> checkedAt(Instant now) {
        Point mark = progress.mark;
        if (mark == null || !sweepsAtAll()) {
            return Optional.empty();
        }
        long first = shape.cursor().sweepRange(progress, now, schedule.sweeps.range).first;
        long firstDay = dayOf(shape.cursor().timeline.point(first));
        return sweeps.scheduleOrNone()
                .checkedAt(Days.of(firstDay, Math.max(firstDay, dayOf(mark) - 1)));
    }

    /** Makes all that may be swept due at once, unless the latest sweep reads it all. */
    public void sweepAllAgain(Instant now) {
        if (latestSweepReadsAll) {
            return;
        }
        Days all = new Sweep(shape, schedule.sweeps, sweeps, progress, now).allowedDays();
        sweeps = sweeps.owing(all);
        settledSweeps = settledSweeps.owing(all);
        sweepIsDue = true;
    }

    /** Whether the latest update is part of a sweep. */
    public boolean isSweeping() {
        return sweep != null;
    }

    /** The reader is back at the last completed checkpoint, and what it emitted since is void. */
    public void readerLost(int reader) {
        settledSweeps = checkpointedSweeps.firstEntry().getValue();
        sweeps = settledSweeps;
        sweepIsDue = false;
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
        if (!checkpointedSweeps.lastEntry().getValue().equals(settledSweeps)) {
            checkpointedSweeps.put(checkpointId, settledSweeps);
        }
        Update open = running ? latest : null;
        return new CursorState(
                open == null ? progress : open.plan.before,
                updates,
                settledSweeps,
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
        boolean sweepBegins =
                nowMillis >= nextSweepMillis()
                        && latest != null
                        && (nowMillis < nextPollMillis || sweep == null);
        if (!sweepGoesOn) {
            sweep = sweepBegins ? new Sweep(shape, schedule.sweeps, sweeps, progress, now) : null;
            sweepIsDue = false;
            latestSweepReadsAll = sweep == null ? latestSweepReadsAll : sweep.readsAll();
        }
        return sweep == null
                ? shape.next(progress, now, schedule.limits)
                : sweep.nextPlan(progress);
    }

    private Optional<SweepScope> endPartOf(Sweep current, Update update, long nowMillis) {
        settledSweeps = sweeps;
        Optional<SweepScope> scope = current.ended(update);
        sweepGoesOn = scope.isEmpty();
        if (!sweepGoesOn) {
            sweeps = current.progressAt(nowMillis);
        }
        return scope;
    }

    private long dayOf(Point point) {
        return point.toDate(shape.zone).toEpochDay();
    }

    private boolean sweepsAtAll() {
        return schedule.polls() && schedule.sweeps.enabled && shape.isIncremental();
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
        if (sweepIsDue || sweepGoesOn) {
            return Long.MIN_VALUE;
        }
        return schedule.sweeps.interval == null
                ? Long.MAX_VALUE
                : sweeps.sweptAtMillis + schedule.sweeps.interval.toMillis();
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
        sweep = null;
        sweepGoesOn = false;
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
        return !schedule.polls() || update.plan.kind == UpdatePlan.Kind.INCREMENT;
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
