package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.settings.SweepOptions;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

import static java.util.Objects.requireNonNullElse;

/** Decides whether a regular update is followed by a sweep, and what that reads. */
@Internal
public final class SweepPlanner {
    private final PreparedUpdate regular;
    private final SweepOptions options;
    private final Shape shape;
    private final Instant now;
    private final long today;

    /**
     * @param regular the table's regular update, prepared from its present state
     */
    SweepPlanner(PreparedUpdate regular) {
        this.regular = regular;
        this.options = regular.table().options().sweeps();
        this.shape = regular.shape();
        this.now = regular.plan().began;
        this.today = LocalDate.ofInstant(now, shape.zone).toEpochDay();
    }

    /** Whether a sweep can be due after this update, as far as that shows without counting rows. */
    public static boolean mayFollow(PreparedUpdate made, Sweeps after, Instant clock) {
        SweepPlanner planner = new SweepPlanner(made);
        RunSettings settings = made.settings();
        if (settings.sweep()
                || settings.fullRefresh()
                || settings.period().isBounded()
                || !settings.period().partitions().isEmpty()
                || made.table().shape() == Shape.Kind.SNAPSHOT
                || !made.stored().exists()
                || made.listed().isEmpty()
                || freezesPartitions(made.table())
                || planner.isBeforeHiddenMark()) {
            return false;
        } else if (!after.schedule().owed().isEmpty()) {
            return true;
        } else if (planner.options.reach() == SweepOptions.Reach.NONE) {
            return false;
        }
        return planner.options.interval() == null
                ? !after.schedule().hasSweptOn(planner.today)
                : planner.hasIntervalPassed(planner.options.interval(), clock);
    }

    /** Whether old partitions stay as they were loaded, also through an edit of the file. */
    static boolean freezesPartitions(PipelineTable table) {
        return table.shape() == Shape.Kind.PARTITIONED
                && table.options().sweeps().reach() == SweepOptions.Reach.NONE;
    }

    /** The sweep that is due after an update, if it has anything to read. */
    Optional<PreparedUpdate> after(PreparedUpdate made, long storedRows) {
        SweepSchedule schedule = regular.sweeps().schedule();
        if (shape.kind() == Shape.Kind.PARTITIONED) {
            return ofPartitions(made, storedRows);
        }
        Days fresh = regular.days().from(made.plan());
        Days range = regular.days().loaded().alsoIn(options.range(today));
        boolean isCut = shape.kind() == Shape.Kind.BY_COLUMN && shape.takesWindows();
        if (options.interval() == null && isCut) {
            return ofDays(
                    schedule.share(range, fresh.first(), today, storedRows),
                    fresh,
                    made,
                    storedRows);
        } else if (options.interval() != null) {
            return ofDays(
                    schedule.only(range.plus(schedule.owed()), today),
                    notYetLoaded(),
                    made,
                    storedRows);
        }
        boolean due = schedule.isWholeDue(today, storedRows) || !schedule.owed().isEmpty();
        Days behind = shape.kind() == Shape.Kind.BY_COLUMN ? range.minus(fresh) : range;
        return due
                ? ofDays(
                        schedule.only(behind.plus(schedule.owed()), today), fresh, made, storedRows)
                : Optional.empty();
    }

    /** The sweep that {@code --sweep} asks for without a range of its own. */
    PreparedUpdate asked() {
        SweepSchedule schedule = regular.sweeps().schedule();
        if (shape.kind() == Shape.Kind.PARTITIONED) {
            Days all = Days.of(0, regular.listed().size() - 1L);
            return regular.sweeping(
                    regular.plan(),
                    new Sweep(
                            schedule.only(all, today), all, Days.ALL, now, Long.MAX_VALUE, false));
        } else if (isBeforeHiddenMark()) {
            throw ExplainedException.wrongInput(
                    "--today is before the mark, %s, so a sweep would take the rows that changed since for gone. Leave out --today."
                            .formatted(regular.plan().before.mark));
        }
        Days range = options.reach() == SweepOptions.Reach.NONE ? Days.ALL : options.range(today);
        return ofDays(
                        schedule.only(range.plus(schedule.owed()), today),
                        notYetLoaded(),
                        regular,
                        Long.MAX_VALUE)
                .orElseThrow(
                        () ->
                                ExplainedException.wrongInput(
                                        "There is nothing to sweep, since the range starts after its end."));
    }

    private Optional<PreparedUpdate> ofDays(
            SweepSchedule.Share share, Days fresh, PreparedUpdate made, long storedRows) {
        StoredDays stored = regular.days();
        Days days = share.days.alsoIn(stored.loaded());
        if (days.isEmpty()) {
            return Optional.empty();
        }
        UpdatePlan plan =
                shape.kind() == Shape.Kind.BY_COLUMN
                        ? stored.reads(days.inRuns(1)).get(0)
                        : shape.sweep(regular.plan().before, now, null)
                                .withPartitions(regular.listed());
        return Optional.of(
                regular.sweeping(
                        plan, new Sweep(share, days, fresh, made.plan().began, storedRows, false)));
    }

    private Optional<PreparedUpdate> ofPartitions(PreparedUpdate made, long storedRows) {
        List<List<String>> listed = regular.listed();
        Set<List<String>> read =
                Set.copyOf(made.plan().isEmpty() ? List.of() : made.plan().partitions);
        Days others =
                Days.of(
                        LongStream.range(0, listed.size())
                                .filter(at -> !read.contains(listed.get((int) at)))
                                .boxed()
                                .toList());
        SweepSchedule schedule = regular.sweeps().schedule();
        SweepSchedule.Share share = schedule.shareOfPartitions(others, today);
        List<List<String>> chosen =
                IntStream.range(0, listed.size())
                        .filter(share.days::contains)
                        .mapToObj(listed::get)
                        .toList();
        if (chosen.isEmpty()) {
            return Optional.empty();
        }
        Sweep sweep =
                new Sweep(
                        share,
                        share.days,
                        Days.ALL.minus(others),
                        made.plan().began,
                        storedRows,
                        options.reach() == SweepOptions.Reach.UNSET);
        return Optional.of(
                regular.sweeping(
                        shape.next(regular.plan().before, now).withPartitions(chosen), sweep));
    }

    private Days notYetLoaded() {
        Days loaded = regular.days().loaded();
        return loaded.isEmpty() ? Days.ALL : Days.ALL.from(loaded.last() + 1);
    }

    private boolean hasIntervalPassed(Duration interval, Instant clock) {
        Instant last = requireNonNullElse(regular.stored().properties().sweptAt(), Instant.EPOCH);
        // A sweep under a --today that has yet to come must not put off the real ones.
        boolean lastIsAhead = last.isAfter(now) && last.isAfter(clock);
        return lastIsAhead || !last.plus(interval).isAfter(now);
    }

    /** With a cursor that is no column, a sweep removes every row that it does not see. */
    private boolean isBeforeHiddenMark() {
        Point mark = regular.plan().before.mark;
        return shape.kind() == Shape.Kind.BY_HIDDEN_CURSOR
                && mark != null
                && mark.toInstant(shape.zone).isAfter(now);
    }
}
