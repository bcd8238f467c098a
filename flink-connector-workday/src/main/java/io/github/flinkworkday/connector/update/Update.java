package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.Window.Purpose;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One pass over a range: which windows are still to be read, and how far that moves the mark. */
@Internal
public class Update {
    private static final Duration LEAST_GUESSED_SPLIT = Duration.ofHours(1);
    private static final Duration LONG_AGO = Duration.ofDays(25 * 365);

    public final long number;
    public final UpdatePlan plan;

    private final Shape shape;
    private final WindowSizer sizer;
    private final UnreadWindows unread = new UnreadWindows();
    private final ReadWindows read = new ReadWindows();
    private final PromptProof proof;
    private final RepeatedRows repeatedRows;
    @Nullable private PartitionProof partitionProof;
    private long frontier;

    public Update(long number, Shape shape, WindowSizer sizer, UpdatePlan plan) {
        this(number, shape, sizer, new UpdateState(plan, plan.units.first, List.of(), Map.of()));
    }

    public Update(long number, Shape shape, WindowSizer sizer, UpdateState state) {
        this.number = number;
        this.plan =
                state.plan.partitions.isEmpty()
                        ? state.plan.withPartitions(shape.prompts.partitions(state.plan.began))
                        : state.plan;
        this.shape = shape;
        this.sizer = sizer;
        this.frontier = state.frontier;
        this.proof = new PromptProof(shape, plan.before.promptsProved);
        this.repeatedRows = new RepeatedRows(shape, read.results());
        state.unread.forEach(unread::addLast);
        state.read.forEach(this::accept);
    }

    /** The least and the greatest cursor value that was read, as far as rows had any. */
    public List<Point> boundsRead() {
        Range values =
                read.results().values().stream()
                        .map(result -> result.values)
                        .reduce(Range.NONE, Range::span);
        return values.isEmpty()
                ? List.of()
                : Stream.of(values.first, values.last)
                        .distinct()
                        .map(shape.cursor().timeline::point)
                        .collect(Collectors.toList());
    }

    /** Makes a new update find out first whether the report heeds the prompts of its partitions. */
    void provePartitions() {
        if (shape.kind() == Shape.Kind.PARTITIONED && !plan.before.promptsProved) {
            // Among all partitions, since a query may have left the plan too few to compare.
            partitionProof = new PartitionProof(shape, shape.prompts.partitions(plan.began));
        }
    }

    /** Whether a window can be taken now. Some can be planned only when all others are read. */
    public boolean hasWindow(Instant now) {
        if (unread.waiting() == 0) {
            plan(now);
        }
        return unread.waiting() > 0;
    }

    public Window take() {
        return unread.take();
    }

    public boolean isComplete(Instant now) {
        // In this order, so that no window is cut before it can be sent: results may change its
        // width.
        return unread.reading() == 0 && !hasWindow(now);
    }

    public void finish(Window window, WindowResult result) {
        accept(window, result);
        unread.remove(window);
        if (window.purpose == Purpose.ROWS) {
            sizer.read(window.units, result.rows);
        }
        if (proof.isOwed() && !unread.hasProbe() && read.hasDatedRows()) {
            proof.nextProbe(read.results()).ifPresent(unread::addFirst);
        }
    }

    /** Makes a window unread again, because its request failed or its rows were rolled back. */
    public void putBack(Window window) {
        if (unread.remove(window) || read.remove(window)) {
            unread.addFirst(window);
        }
    }

    /**
     * Replaces a window by its halves, unless it cannot be made smaller.
     *
     * @param certain whether the window is known to be too large, or that is only a guess
     */
    public boolean halve(Window window, boolean certain) {
        if (!shape.takesWindows()
                || window.purpose.asksWider()
                || window.units.length()
                        <= (certain ? 1 : shape.cursor().unitsIn(LEAST_GUESSED_SPLIT))) {
            return false;
        }
        unread.remove(window);
        long middle = window.units.first + window.units.length() / 2;
        unread.addFirst(
                new Window(window.purpose, new Range(middle, window.units.last), window.partition));
        unread.addFirst(
                new Window(
                        window.purpose,
                        new Range(window.units.first, middle - 1),
                        window.partition));
        sizer.refused(window.units, certain);
        return true;
    }

    /** The progress that the windows read so far justify. */
    public Progress progress() {
        if (partitionProof != null && partitionProof.isGiven()) {
            return new Progress(null, null, /* promptsProved= */ true);
        }
        boolean movesMark = plan.kind == UpdatePlan.Kind.INCREMENT && !proof.isOwed();
        long firstUnread = Math.min(frontier, unread.firstUnit());
        Point mark = movesMark ? shape.markAfter(plan, read, firstUnread) : plan.before.mark;
        return new Progress(mark, plan.before.firstStart, proof.isGiven());
    }

    /** Until the proof is in, the windows read so far may have other rows than were asked for. */
    boolean owesProof() {
        return proof.isOwed() || (partitionProof != null && !partitionProof.isGiven());
    }

    public UpdateState state() {
        return new UpdateState(plan, frontier, unread.toList(), read.results());
    }

    public int windowsWaiting() {
        return unread.waiting();
    }

    /** How many units wide the next windows would be. */
    public long windowWidth() {
        return sizer.width();
    }

    public int windowsRead() {
        return read.results().size();
    }

    public long rowsRead() {
        return read.rows();
    }

    /** How much of the range is read, from 0 to 1. */
    public double shareRead() {
        return plan.units.isEmpty()
                ? 1
                : (double) read.units() / plan.units.length() / plan.partitions.size();
    }

    /** In the plan's order, the empty ones too. */
    public List<PartitionResult> partitionsRead() {
        return read.byPartition(plan.partitions);
    }

    /** Learns from a window about the prompts, and refuses what shows that they are ignored. */
    void judge(Window window, WindowResult result) {
        proof.observe(window, result);
        if (partitionProof != null) {
            partitionProof.observe(window, result);
        }
        repeatedRows.check(window, result);
    }

    private void accept(Window window, WindowResult result) {
        judge(window, result);
        read.add(window, result);
    }

    /** Returns whether other windows must wait for one that is being read, or was just added. */
    private boolean probePartitions(PartitionProof pending) {
        if (unread.reading() > 0) {
            return true;
        }
        Optional<List<String>> probe = pending.nextProbe();
        if (probe.isPresent()) {
            unread.addLast(new Window(Purpose.PROOF, plan.units, probe.get()));
        } else {
            pending.refuseIgnored();
        }
        return probe.isPresent();
    }

    /** Few rows are dated after today, so a far end is not worth a request for each year. */
    private boolean isFarFuture(Range units) {
        Timeline timeline = shape.cursor().timeline;
        return shape.cursor().windowSize == null
                && units.first > timeline.unitOf(timeline.earliest(Point.of(plan.began)))
                && units.length() > timeline.unitsIn(Duration.ofDays(366));
    }

    /** A query's range may begin in the year 1, and few rows are older than Workday. */
    private Range farPastOf(Range units) {
        Cursor cursor = shape.cursor();
        long now = cursor.timeline.unitOf(cursor.timeline.earliest(Point.of(plan.began)));
        return cursor.isInQuery()
                ? units.intersect(new Range(units.first, now - cursor.unitsIn(LONG_AGO)))
                : Range.NONE;
    }

    private void plan(Instant now) {
        if (partitionProof != null && probePartitions(partitionProof)) {
            return;
        }
        if (frontier <= plan.units.last) {
            List<Range> pieces = cut(new Range(frontier, plan.units.last));
            pieces.forEach(piece -> addForEachPartition(Purpose.ROWS, piece));
            frontier = pieces.get(pieces.size() - 1).last + 1;
        } else if (shape.takesWindows() && unread.reading() == 0 && !plan.isEmpty()) {
            // A second look and a closing window both repeat days that were read. Without a key,
            // their rows would be loaded twice.

            if (proof.isOwed()
                    && (shape.keyed || !read.hasDatedRows())
                    && !wasRead(Purpose.SECOND_LOOK)
                    && hasNarrowWindow()) {
                addForEachPartition(Purpose.SECOND_LOOK, plan.units);
            } else if (shape.keyed && plan.kind.findsDeletes() && !wasRead(Purpose.CLOSING)) {
                addForEachPartition(Purpose.CLOSING, closingUnits(shape.cursor().timeline, now));
            }
        }
    }

    private List<Range> cut(Range rest) {
        if (!shape.takesWindows() || isFarFuture(rest)) {
            return List.of(rest);
        }
        Range farPast = farPastOf(rest);
        if (!farPast.isEmpty()) {
            return List.of(farPast);
        }
        long least = proof.isOwed() ? WindowSizer.LEAST_UNPROVED_DAYS : 1;
        return sizer.cut(rest, least, plan.before.mark != null, plan.partitions.size());
    }

    /**
     * Where a row that was edited during a sweep can be: after the range's end, or from the sweep's
     * own day on.
     */
    private Range closingUnits(Timeline timeline, Instant now) {
        long today =
                timeline.unitOf(
                        timeline.earliest(
                                Point.of(LocalDate.ofInstant(plan.began, timeline.zone))));
        long tomorrow =
                timeline.unitOf(
                        timeline.latest(
                                Point.of(LocalDate.ofInstant(now, timeline.zone).plusDays(1))));
        return new Range(Math.min(today, plan.units.last + 1), Math.max(tomorrow, plan.units.last));
    }

    private void addForEachPartition(Purpose purpose, Range units) {
        plan.partitions.forEach(partition -> unread.addLast(new Window(purpose, units, partition)));
    }

    private boolean hasNarrowWindow() {
        return read.results().keySet().stream()
                .anyMatch(window -> window.units.length() < WindowSizer.LEAST_UNPROVED_DAYS);
    }

    private boolean wasRead(Purpose purpose) {
        return read.results().keySet().stream().anyMatch(window -> window.purpose == purpose);
    }
}
