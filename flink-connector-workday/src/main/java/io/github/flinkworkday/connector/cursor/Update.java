package io.github.flinkworkday.connector.cursor;

import io.github.flinkworkday.connector.cursor.Window.Purpose;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/** One pass over a range: which windows are still to be read, and how far that moves the mark. */
@Internal
public final class Update {
    private static final Duration LEAST_GUESSED_SPLIT = Duration.ofHours(1);

    public final long number;
    public final UpdatePlan plan;
    private final ReadRules rules;
    private final WindowSizer sizer;
    private final Deque<Window> waiting;
    private final Set<Window> reading = new LinkedHashSet<>();
    private final Map<Window, WindowResult> read;
    private final PromptProof proof;
    private long frontier;

    public Update(long number, ReadRules rules, WindowSizer sizer, UpdatePlan plan) {
        this(number, rules, sizer, new UpdateState(plan, plan.ticks.first, List.of(), Map.of()));
    }

    public Update(long number, ReadRules rules, WindowSizer sizer, UpdateState state) {
        this.number = number;
        this.plan = state.plan;
        this.rules = rules;
        this.sizer = sizer;
        this.frontier = state.frontier;
        this.waiting = new ArrayDeque<>(state.unread);
        this.read = new LinkedHashMap<>(state.read);
        this.proof = new PromptProof(rules.cursor, plan.before.promptsProved);
        read.forEach(proof::observe);
    }

    /** Whether a window can be taken now. Some can be planned only when all others are read. */
    public boolean hasWindow(Instant now) {
        if (waiting.isEmpty()) {
            plan(now);
        }
        return !waiting.isEmpty();
    }

    public Window take() {
        Window window = waiting.removeFirst();
        reading.add(window);
        return window;
    }

    public boolean isComplete(Instant now) {
        // In this order, so that no window is cut before it can be sent: results may change its
        // width.
        return reading.isEmpty() && !hasWindow(now);
    }

    public void finish(Window window, WindowResult result) {
        proof.observe(window, result);
        if (!rules.keyed) {
            refuseRepeatedRows(window, result);
        }
        reading.remove(window);
        read.put(window, result);
        if (window.purpose == Purpose.ROWS) {
            sizer.read(window.ticks, result.rows);
        }
        if (proof.isOwed() && unread().stream().noneMatch(other -> other.purpose.isProbe())) {
            proof.nextProbe(read).ifPresent(waiting::addFirst);
        }
    }

    /** Makes a window unread again, because its request failed or its rows were rolled back. */
    public void putBack(Window window) {
        if (reading.remove(window) || read.remove(window) != null) {
            waiting.addFirst(window);
        }
    }

    /**
     * Replaces a window by its halves, unless it cannot be made smaller.
     *
     * @param certain whether the window is known to be too large, or that is only a guess
     */
    public boolean halve(Window window, boolean certain) {
        Cursor cursor = rules.cursor;
        if (cursor == null
                || cursor.endPrompt == null
                || window.purpose.asksWider()
                || window.ticks.length()
                        <= (certain ? 1 : cursor.timeline.ticks(LEAST_GUESSED_SPLIT))) {
            return false;
        }
        reading.remove(window);
        long middle = window.ticks.first + window.ticks.length() / 2;
        waiting.addFirst(
                new Window(window.purpose, new Range(middle, window.ticks.last), window.part));
        waiting.addFirst(
                new Window(window.purpose, new Range(window.ticks.first, middle - 1), window.part));
        sizer.refused(window.ticks, certain);
        return true;
    }

    /** The progress that the windows read so far justify. */
    public Progress progress() {
        Cursor cursor = rules.cursor;
        if (cursor == null) {
            return plan.before;
        }
        Point mark = plan.before.mark;
        if (plan.kind == UpdatePlan.Kind.INCREMENT && !proof.isOwed()) {
            long firstUnread =
                    unread().stream()
                            .mapToLong(window -> window.ticks.first)
                            .reduce(frontier, Math::min);
            long greatest = Range.NO_VALUE;
            for (Map.Entry<Window, WindowResult> done : read.entrySet()) {
                if (done.getKey().ticks.last < firstUnread && !done.getValue().values.isEmpty()) {
                    greatest = Math.max(greatest, done.getValue().values.last);
                }
            }
            if (greatest != Range.NO_VALUE) {
                Timeline timeline = cursor.timeline;
                long reached =
                        Math.min(
                                greatest,
                                Math.min(
                                        timeline.earliest(Point.of(plan.began)),
                                        timeline.values(plan.ticks).last));
                if (mark == null || reached > timeline.earliest(mark)) {
                    mark = timeline.point(reached);
                }
            }
        }
        return new Progress(mark, plan.before.firstStart, proof.isGiven());
    }

    /** Until the proof is in, the windows read so far may lack their first and last days. */
    boolean owesProof() {
        return proof.isOwed();
    }

    public UpdateState state() {
        return new UpdateState(plan, frontier, unread(), read);
    }

    public int windowsWaiting() {
        return waiting.size();
    }

    /** How many ticks wide the next windows would be. */
    public long windowWidth() {
        return sizer.width();
    }

    public int windowsRead() {
        return read.size();
    }

    public long rowsRead() {
        return read.entrySet().stream()
                .filter(done -> !done.getKey().purpose.isProbe())
                .mapToLong(done -> done.getValue().rows)
                .sum();
    }

    /** How much of the range is read, from 0 to 1. */
    public double shareRead() {
        long ticks =
                read.keySet().stream()
                        .filter(window -> window.purpose == Purpose.ROWS)
                        .mapToLong(window -> window.ticks.length())
                        .sum();
        return plan.ticks.isEmpty() ? 1 : (double) ticks / plan.ticks.length() / rules.parts.size();
    }

    private void plan(Instant now) {
        Cursor cursor = rules.cursor;
        if (frontier <= plan.ticks.last) {
            Range rest = new Range(frontier, plan.ticks.last);
            List<Range> pieces =
                    cursor == null || cursor.endPrompt == null
                            ? List.of(rest)
                            : sizer.cut(
                                    rest,
                                    proof.isOwed() ? WindowSizer.LEAST_UNPROVED_DAYS : 1,
                                    plan.before.mark != null);
            pieces.forEach(piece -> addForEachPart(Purpose.ROWS, piece));
            frontier = pieces.get(pieces.size() - 1).last + 1;
        } else if (cursor != null
                && cursor.endPrompt != null
                && reading.isEmpty()
                && !plan.ticks.isEmpty()) {
            if (proof.isOwed() && !has(Purpose.SECOND_LOOK) && hasNarrowWindow()) {
                addForEachPart(Purpose.SECOND_LOOK, plan.ticks);
            } else if (plan.kind.findsDeletes() && !has(Purpose.CLOSING)) {
                addForEachPart(Purpose.CLOSING, closingTicks(cursor.timeline, now));
            }
        }
    }

    /** Where a row that was edited lately can be: past a lag, or from the sweep's own day on. */
    private Range closingTicks(Timeline timeline, Instant now) {
        long today =
                timeline.tick(
                        timeline.earliest(
                                Point.of(LocalDate.ofInstant(plan.began, timeline.zone))));
        long tomorrow =
                timeline.tick(
                        timeline.latest(
                                Point.of(LocalDate.ofInstant(now, timeline.zone).plusDays(1))));
        return new Range(Math.min(today, plan.ticks.last + 1), Math.max(tomorrow, plan.ticks.last));
    }

    /** Without a key, nothing downstream would notice a row that two windows both return. */
    private void refuseRepeatedRows(Window window, WindowResult result) {
        if (window.purpose != Purpose.ROWS) {
            return;
        }
        read.forEach(
                (other, earlier) -> {
                    if (other.purpose != Purpose.ROWS) {
                        return;
                    }
                    boolean onlyUndated = earlier.values.isEmpty() && result.values.isEmpty();
                    if (other.part.equals(window.part)
                            && (earlier.undatedRows != result.undatedRows
                                    || (onlyUndated && earlier.checksum != result.checksum))) {
                        String column = requireNonNull(rules.cursor).column;
                        throw Errors.data(
                                        "Windows returned different rows without a value for %s (%d and %d), so it is unclear which are repeats.",
                                        column, earlier.undatedRows, result.undatedRows)
                                .inColumn(column)
                                .withRemedy(Remedy.CHECK_CURSOR_OR_DECLARE_KEY);
                    }
                    if (other.ticks.equals(window.ticks)
                            && result.rows > 0
                            && (rules.cursor == null || !onlyUndated)
                            && earlier.checksum == result.checksum) {
                        throw Errors.report(
                                        "The report returned the same rows for %s=%s and for %s, so it seems to ignore that prompt.",
                                        String.valueOf(rules.splitPrompt), other.part, window.part)
                                .withRemedy(Remedy.CHECK_SPLIT_OR_DECLARE_KEY);
                    }
                });
    }

    private void addForEachPart(Purpose purpose, Range ticks) {
        rules.parts.forEach(part -> waiting.addLast(new Window(purpose, ticks, part)));
    }

    private boolean hasNarrowWindow() {
        return read.keySet().stream()
                .anyMatch(window -> window.ticks.length() < WindowSizer.LEAST_UNPROVED_DAYS);
    }

    private boolean has(Purpose purpose) {
        return Stream.concat(unread().stream(), read.keySet().stream())
                .anyMatch(window -> window.purpose == purpose);
    }

    private List<Window> unread() {
        List<Window> unread = new ArrayList<>(reading);
        unread.addAll(waiting);
        return unread;
    }
}
