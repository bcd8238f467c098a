package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Archive;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.pipeline.absent.AbsentRows;
import io.github.flinkworkday.pipeline.absent.Archives;
import io.github.flinkworkday.pipeline.absent.Fates;
import io.github.flinkworkday.pipeline.absent.Purges;
import io.github.flinkworkday.pipeline.commit.Commits;
import io.github.flinkworkday.pipeline.commit.Removal;
import io.github.flinkworkday.pipeline.commit.Scopes;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.plan.StoredDays;
import io.github.flinkworkday.pipeline.plan.Sweep;
import io.github.flinkworkday.pipeline.read.Batch;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.settings.SweepOptions;
import io.github.flinkworkday.pipeline.settings.SweepOptions.Fate;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Applies the rule for absent rows to each commit of one update, and keeps the table's {@link
 * Sweeps} in step.
 */
final class Removals {
    private final PreparedUpdate update;
    private final ReportReader reader;
    private final Commits commits;
    private final Archives archives;
    private final boolean isByColumn;

    /** By the clock, whichever day the update takes for today. */
    private final Instant began;

    private Sweeps sweeps;
    private Fates fates = Fates.NOTHING_ABSENT;
    private boolean hasChosenArchive;
    private boolean hasLeftDaysUndecided;

    Removals(PreparedUpdate update, ReportReader reader, String runId, Instant began) {
        this.began = began;
        this.update = update;
        this.reader = reader;
        this.commits = new Commits(update);
        this.archives = new Archives(update.table(), runId);
        this.isByColumn = update.table().shape() == Shape.Kind.BY_COLUMN;
        this.sweeps = update.sweeps();
    }

    /** One commit's reads, before any that look for absent rows. */
    record Step(List<UpdatePlan> plans, boolean isLast) {
        UpdatePlan first() {
            return plans.get(0);
        }
    }

    Fates fates() {
        return fates;
    }

    /** Adds to a batch the reads that its absent rows call for, and decides about them. */
    void settle(Batch batch, Step step, StoredState now, OpenTable table) {
        Scope covered = covered(batch, step);
        fates = Fates.NOTHING_ABSENT;
        if (covered == null
                || !update.table().isIncremental()
                || !now.table().is(TableState.Trait.HAS_ROWS)) {
            return;
        }
        ReportTable report = batch.columns().report();
        Merge merge =
                report.layout.key.isEmpty() || commits.matchesByKey(report)
                        ? batch.columns().merge().build()
                        : batch.columns().mergeWithoutKey();
        AbsentRows absent =
                new AbsentRows(batch, reader, days(), purges(step, report), merge, covered);
        if (!step.isLast()
                && step.first().kind == UpdatePlan.Kind.INCREMENT
                && !merge.key().isEmpty()) {
            fates = absent.postpone();
            return;
        }
        if (update.isSweep()) {
            absent.readLaterVersions();
        }
        absent.search();
        fates =
                absent.judge(
                        update.settings().fullRefresh() && isByColumn
                                ? Days.ALL.minus(days().of(step.plans())).upTo(days().today())
                                : Days.NONE,
                        table);
        if (update.settings().fullRefresh()
                && batch.status().rows == 0
                && fates.question().isPresent()) {
            // An empty report must not give the table its shape, so this is for the guard to
            // refuse.
            fates = Fates.NOTHING_ABSENT;
        }
    }

    Removal removal(Batch batch, Step step) {
        ReportTable report = batch.columns().report();
        Scope covered = covered(batch, step);
        boolean onlyUpserts =
                update.table().isIncremental()
                        && !report.layout.key.isEmpty()
                        && !update.settings().fullRefresh();
        boolean removes = !onlyUpserts || fates.removed() > 0;
        Scope seen =
                covered != null && isByColumn
                        ? Scopes.covered(batch.columns(), batch.plans())
                        : null;
        Scope spared = removes ? fates.spared() : null;
        if (spared != null && commits.rebuilds(report)) {
            if (!update.settings().allowDeletes()) {
                throw ExplainedException.needsAPerson(
                        "The table has rows that Workday may have purged, and that can't be read again under the new hashing. Nothing was changed. With --allow-deletes they leave the table, and are kept without their hashed columns.");
            }
            fates = Fates.NOTHING_ABSENT;
            spared = null;
        }
        if (removes && update.stored().exists() && archives.areNeeded() && !hasChosenArchive) {
            sweeps = sweeps.removingTo(archives.freeName(sweeps.removedTable()));
            hasChosenArchive = true;
        }
        return new Removal(removes ? covered : null, spared, seen, archive(batch));
    }

    /** Notes that the guard has refused this step's removals, so that its days are read again. */
    void withhold(Step step) {
        fates = Fates.postponing(isByColumn ? days().of(step.plans()) : Days.ALL);
    }

    /** What the table is to remember once this step is committed. */
    Sweeps after(Batch batch, Step step, StoredState now) {
        Sweeps next = sweeps.with(scheduleAfter(step).owing(fates.undecided()));
        if (isByColumn) {
            next = next.withEarlier(earlierAfter(batch, step));
        }
        if (!update.settings().fullRefresh()
                && update.table().shape() != Shape.Kind.SNAPSHOT
                && !update.leavesNothingToSweep()
                && !PreparedUpdate.newColumns(now, batch.columns().names()).isEmpty()) {
            next = next.owing(Days.ALL);
        }
        if (new Purges(update.table(), update.settings(), sweeps).answer() == Fate.REMOVE) {
            next = next.keepingNone();
        }
        // A row that is edited between two requests looks like two versions too, so a read of all
        // has the last word.
        long versions =
                isByColumn && !batch.columns().report().layout.key.isEmpty()
                        ? batch.rows().keysWithVersions(batch.columns().merge().build())
                        : 0;
        if (versions > 0
                || (isByColumn && days().loaded().minus(days().of(batch.plans())).isEmpty())) {
            next = next.withVersions(versions);
        }
        return fates.keptUntil().isPresent()
                ? next.keepingUntil(fates.keptUntil().getAsLong())
                : next;
    }

    void committed(Sweeps stored) {
        sweeps = stored;
        hasLeftDaysUndecided |= !fates.undecided().isEmpty();
    }

    private SweepSchedule scheduleAfter(Step step) {
        SweepSchedule schedule = sweeps.schedule();
        Sweep sweep = update.sweep();
        long today = LocalDate.ofInstant(update.plan().began, update.shape().zone).toEpochDay();
        if (update.table().shape() == Shape.Kind.SNAPSHOT) {
            return schedule;
        } else if (sweep != null) {
            SweepSchedule read =
                    schedule.afterReading(daysOf(step).minus(fates.undecided()), began);
            boolean isDone = step.isLast() && !hasLeftDaysUndecided && fates.undecided().isEmpty();
            Instant since = update.settings().period().today() == null ? sweep.since() : began;
            return isDone
                    ? read.afterReading(sweep.alreadyRead().minus(sweep.days()), since)
                            .after(sweep.share())
                    : read;
        }
        boolean isOwnStep = step.first().kind == update.plan().kind;
        boolean isFirstLoad =
                !update.stored().table().is(TableState.Trait.HAS_ROWS)
                        || update.settings().fullRefresh();
        if (isOwnStep && update.leavesNothingToSweep() && (step.isLast() || isFirstLoad)) {
            // A second run on one day changes nothing, so that a lake needs no commit for it.
            boolean isNews =
                    isFirstLoad || !schedule.hasSweptOn(today) || !schedule.owed().isEmpty();
            return isNews && !hasLeftDaysUndecided
                    ? SweepSchedule.afterReadingAll(today, began)
                    : schedule;
        }
        if (isOwnStep
                && step.isLast()
                && !schedule.hasSweptOn(today)
                && schedule.owed().isEmpty()
                && readsSweepRange(today)) {
            return schedule.afterReading(days().from(update.plan()), began)
                    .after(schedule.only(Days.NONE, today));
        }
        Days paid =
                isByColumn && readsAllValues(step)
                        ? schedule.owed().alsoIn(days().wholeOf(step.first()))
                        : Days.NONE;
        return paid.isEmpty()
                ? schedule
                : schedule.afterReading(paid.minus(fates.undecided()), began);
    }

    /**
     * Whether the increment of a quiet table starts before a bounded range, and so leaves its sweep
     * nothing.
     */
    private boolean readsSweepRange(long today) {
        SweepOptions options = update.table().options().sweeps();
        return options.reach() == SweepOptions.Reach.BOUNDED
                && update.plan().kind == UpdatePlan.Kind.INCREMENT
                && options.range(today).minus(days().from(update.plan())).isEmpty();
    }

    private Days daysOf(Step step) {
        if (update.table().isIncremental()) {
            return isByColumn ? days().of(step.plans()) : Days.ALL;
        }
        Set<List<String>> read = Set.copyOf(step.first().partitions);
        return Days.of(
                LongStream.range(0, update.listed().size())
                        .filter(at -> read.contains(update.listed().get((int) at)))
                        .boxed()
                        .toList());
    }

    private Days earlierAfter(Batch batch, Step step) {
        ZoneId zone = update.shape().zone;
        Days before =
                update.settings().fullRefresh()
                        ? sweeps.earlier()
                        : sweeps.loaded(update.stored().properties().firstStart(), zone);
        Days regular =
                sweeps.withEarlier(Days.NONE).loaded(batch.status().progress.firstStart, zone);
        return before.plus(days().of(step.plans())).minus(regular);
    }

    /** Null if the reads speak for no stored row. */
    @Nullable
    private Scope covered(Batch batch, Step step) {
        if (update.settings().fullRefresh()) {
            return Scope.ALL;
        } else if (!isByColumn) {
            boolean speaks = !update.table().isIncremental() || step.first().coversUndated();
            return speaks ? new Scopes(batch.columns(), step.first()).covered() : null;
        } else if (!readsAllValues(step)) {
            return null;
        }
        Scope ranges = Scopes.covered(batch.columns(), step.plans());
        // A report that has rows without a date shows them in every window.
        return update.sweep() != null
                        || (step.isLast()
                                && update.leavesNothingToSweep()
                                && step.first().kind == UpdatePlan.Kind.INCREMENT)
                ? ranges.withNulls()
                : ranges;
    }

    /** Only a read of all split values shows that a row is gone. */
    private boolean readsAllValues(Step step) {
        return step.first().partitions.size() == update.listed().size();
    }

    private Purges purges(Step step, ReportTable report) {
        // Without a key, every release has replaced the range of an increment.
        boolean alwaysReplaced =
                report.layout.key.isEmpty()
                        && step.first().kind == UpdatePlan.Kind.INCREMENT
                        && !update.leavesNothingToSweep();
        return new Purges(
                update.table(),
                update.settings(),
                alwaysReplaced ? sweeps.keepingNone().keepingUntil(sweeps.keptUntil()) : sweeps);
    }

    @Nullable
    private Archive archive(Batch batch) {
        if (sweeps.removedTable().isEmpty()) {
            return null;
        }
        ReportTable report = batch.columns().report();
        Set<String> withheld =
                !commits.rebuilds(report)
                        ? Set.of()
                        : report.layout.hashed.stream()
                                .map(
                                        path ->
                                                batch.columns()
                                                        .names()
                                                        .of(path.replaceFirst("\\..*", "")))
                                .collect(Collectors.toSet());
        return archives.named(sweeps.removedTable(), withheld);
    }

    private StoredDays days() {
        return new StoredDays(update.shape(), update.plan(), sweeps);
    }
}
