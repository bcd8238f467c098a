package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.SweepSchedule;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.commit.Scopes;
import io.github.flinkworkday.pipeline.plan.StoredDays;
import io.github.flinkworkday.pipeline.read.Batch;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.settings.SweepOptions.Fate;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The stored rows of an incremental table that a batch's reads cover and lack. Before one counts as
 * gone:
 *
 * <ol>
 *   <li>It may have moved, so {@link #search} adds reads of the month on either side of it, and
 *       last of the future.
 *   <li>It may have been purged, so {@link #judge} looks for an older row, and goes by {@link
 *       Purges}.
 * </ol>
 *
 * <p>The guard then has its say in the commit.
 */
@Internal
public final class AbsentRows {
    /** Scattered days are joined into so many ranges, since each is a job. */
    private static final int MOST_RANGES = 8;

    private final Batch batch;
    private final ReportReader reader;
    private final StoredDays days;
    private final Purges purges;

    private final Merge merge;
    private final Scope covered;
    private final long firstRemovable;
    private final boolean byKey;
    @Nullable private Absent counted;

    /**
     * @param merge has the key by which stored rows are told, if there is one
     */
    public AbsentRows(
            Batch batch,
            ReportReader reader,
            StoredDays days,
            Purges purges,
            Merge merge,
            Scope covered) {
        this.batch = batch;
        this.reader = reader;
        this.days = days;
        this.purges = purges;

        this.merge = merge;
        this.covered = covered;
        this.firstRemovable = purges.firstRemovable(days.today());
        this.byKey = !merge.key().isEmpty();
    }

    /**
     * Reads the stored days of the keys that were seen only in an earlier version, which may be a
     * row that was dated back.
     */
    public void readLaterVersions() {
        if (!canSearch()) {
            return;
        }
        Set<Long> stored = new HashSet<>();
        batch.rows()
                .findLaterVersions(
                        merge, cursorColumn(), value -> dayOf(value).ifPresent(stored::add));
        Days read = days.of(batch.plans());
        if (!days.sweeps().hasVersions()) {
            add(Days.of(stored).minus(read));
        } else if (!Days.of(stored).alsoIn(read).isEmpty()) {
            // Most such keys simply have a later version. Where that is gone, the next best may be
            // anywhere.
            add(days.loaded().minus(read));
        }
    }

    /** Looks for the absent keys where they may have moved to. */
    public void search() {
        if (!canSearch() || !isAnyRemovable()) {
            return;
        }
        boolean anywhere = days.sweeps().hasVersions() || absent().undated() > 0;
        add(anywhere ? days.loaded() : nearby());
        searchTheFuture();
    }

    /** Looks for them where an edit would have put them, and loads nothing. */
    public void searchTheFuture() {
        if (canSearch() && isAnyRemovable()) {
            reader.add(batch, days.closing());
            counted = null;
        }
    }

    /** For a slice that others follow, in which a key may yet turn up. */
    public Fates postpone() {
        return Fates.postponing(absent().days(day -> day >= firstRemovable));
    }

    /**
     * @param beyondDoubt days whose rows go unless they are kept already, since the file no longer
     *     asks for them
     */
    public Fates judge(Days beyondDoubt, OpenTable table) {
        Absent absent = absent();
        Fate answer = purges.answer();
        Days removable = absent.days(day -> day >= firstRemovable);
        Days inDoubt = answer == Fate.REMOVE ? Days.NONE : removable.minus(beyondDoubt);
        long oldest = oldestRemaining(purges.concernsAll() ? Days.NONE : inDoubt);
        Days staying =
                purges.concernsAll()
                        ? inDoubt
                        : inDoubt.alsoIn(
                                absent.days(day -> SweepSchedule.mayBePurged(day, oldest)));
        Days gone = removable.minus(staying);
        Days asked = answer == Fate.ASK ? staying : Days.NONE;
        Days kept = absent.days(day -> day < firstRemovable).plus(staying.minus(asked));
        long askedRows = absent.rowsOn(asked) + undatedIf(Fate.ASK);
        OptionalLong keptUntil = OptionalLong.empty();
        Optional<String> question =
                askedRows == 0 ? Optional.empty() : Optional.of(purges.question(askedRows, asked));
        Days newlyPurged = purges.keepsForGood() ? kept.from(firstRemovable) : Days.NONE;
        if (!newlyPurged.isEmpty()) {
            long reallyOldest = oldestAfter(newlyPurged.last(), oldest);
            Absent all =
                    Absent.in(
                            batch,
                            merge,
                            scopeOf(
                                    days.loaded()
                                            .from(firstRemovable)
                                            .upTo(reallyOldest - 1)
                                            .plus(newlyPurged)),
                            days);
            Days purged =
                    all.days(day -> day >= firstRemovable && day < reallyOldest).plus(newlyPurged);
            long rows = all.rowsOn(purged.minus(newlyPurged)) + absent.rowsOn(newlyPurged);
            question =
                    purges.doubt(
                            rows,
                            table.count(),
                            reallyOldest,
                            batch.columns().report().maxDeleteShare);
            keptUntil = question.isPresent() ? keptUntil : OptionalLong.of(purged.last());
        }
        Days undecided = question.isPresent() ? asked.plus(newlyPurged) : Days.NONE;
        return new Fates(
                spared(asked.plus(kept), gone),
                absent.rowsOn(gone) + undatedIf(Fate.REMOVE),
                absent.rowsOn(kept) + undatedIf(Fate.KEEP),
                keptUntil,
                undatedIf(Fate.ASK) > 0 ? Days.ALL : undecided,
                question);
    }

    /**
     * The day of the report's oldest row, given that it has none before one day and has one on
     * another.
     */
    private long oldestAfter(long emptyBefore, long known) {
        Days unread = days.loaded().from(emptyBefore).upTo(known - 1).minus(days.of(batch.plans()));
        for (long step = SweepSchedule.CLOSING_DAYS; !unread.isEmpty(); step *= 4) {
            Days probed = unread.runs().get(0).oldest(step);
            Optional<Point> found = reader.oldestIn(days.probe(probed));
            if (found.isPresent()) {
                return days.dayOf(found.get());
            }
            unread = unread.minus(probed);
        }
        return known;
    }

    private Scope scopeOf(Days chosen) {
        Scopes scopes = new Scopes(batch.columns(), days.basis());
        String column = days.shape().cursorColumn().orElseThrow();
        List<Scope> ranges =
                chosen.runs().stream()
                        .map(
                                run ->
                                        scopes.between(
                                                column,
                                                days.startOf(run.first()),
                                                days.endOf(run.last())))
                        .toList();
        return ranges.isEmpty()
                ? scopes.between(column, days.endOf(1), days.startOf(0))
                : Scope.ranges(ranges);
    }

    private long undatedIf(Fate fate) {
        return purges.ofUndated() == fate ? absent().undated() : 0;
    }

    @Nullable
    private Scope spared(Days staying, Days gone) {
        boolean undatedStay = absent().undated() > 0 && purges.ofUndated() != Fate.REMOVE;
        if (staying.isEmpty() && !undatedStay) {
            return null;
        } else if (staying.isEmpty() && byKey && gone.isEmpty()) {
            return Scope.ALL;
        }
        // With a key, a day without an absent row may be spared too, which keeps the condition
        // short.
        Days spared = byKey && !staying.isEmpty() ? staying.inRuns(1).minus(gone) : staying;
        Scope dated = scopeOf(spared);
        return undatedStay ? dated.withNulls() : dated;
    }

    /**
     * The day of the report's oldest row, as far as the doubtful days need to know. It goes back
     * from them in growing steps.
     */
    private long oldestRemaining(Days doubtful) {
        long oldest =
                batch.reads().stream()
                        .flatMap(read -> read.status().bounds.stream())
                        .mapToLong(days::dayOf)
                        .min()
                        .orElse(Long.MAX_VALUE);
        if (doubtful.isEmpty()) {
            return oldest;
        }
        // A row from just before the first start shows as well as any that nothing was purged.
        long first = days.loaded().plus(doubtful).first() - SweepSchedule.CLOSING_DAYS;
        Days unread =
                Days.ALL
                        .from(Math.max(first, days.sweeps().keptUntil()))
                        .minus(days.of(batch.plans()));
        for (long step = SweepSchedule.CLOSING_DAYS; !doubtful.upTo(oldest).isEmpty(); step *= 4) {
            List<Days> before = unread.upTo(doubtful.upTo(oldest).last() - 1).runs();
            if (before.isEmpty()) {
                break;
            }
            Days nearest = before.get(before.size() - 1);
            Days probed = nearest.from(nearest.last() - step + 1);
            oldest =
                    Math.min(
                            oldest,
                            reader.oldestIn(days.probe(probed)).map(days::dayOf).orElse(oldest));
            unread = unread.minus(probed);
        }
        return oldest;
    }

    /**
     * The month on either side of each absent row, but for what can't have missed it: a later read,
     * or the very response that lacked it.
     */
    private Days nearby() {
        Days absent = absent().days(day -> day >= firstRemovable);
        List<Batch.Read> reads = batch.reads();
        Days near = Days.NONE;
        for (int i = 0; i < reads.size(); i++) {
            Days own = days.of(reads.get(i).plan());
            int firstToSeeIt = reads.get(i).status().windows == 1 ? i : i + 1;
            Days seenSince =
                    reads.subList(firstToSeeIt, reads.size()).stream()
                            .map(read -> days.wholeOf(read.plan()))
                            .reduce(Days.NONE, Days::plus);
            near =
                    near.plus(
                            absent.alsoIn(own)
                                    .widened(SweepSchedule.CLOSING_DAYS)
                                    .minus(seenSince));
        }
        return near;
    }

    private void add(Days wanted) {
        Days ranges =
                wanted.alsoIn(days.loaded())
                        .inRuns(days.shape().takesWindows() ? MOST_RANGES : 1)
                        .alsoIn(days.loaded());
        for (UpdatePlan plan : days.reads(ranges)) {
            reader.add(batch, plan);
            counted = null;
        }
    }

    private boolean isAnyRemovable() {
        boolean allStay = purges.concernsAll() && purges.answer() == Fate.KEEP;
        return !allStay
                && (absent().undated() > 0
                        || !absent().days(day -> day >= firstRemovable).isEmpty());
    }

    private boolean canSearch() {
        return byKey && days.shape().kind() == Shape.Kind.BY_COLUMN;
    }

    private Absent absent() {
        if (counted == null) {
            counted = Absent.in(batch, merge, covered, days);
        }
        return counted;
    }

    private String cursorColumn() {
        return batch.columns().names().of(days.shape().cursorColumn().orElseThrow());
    }

    private Optional<Long> dayOf(@Nullable Object value) {
        return Optional.ofNullable(value)
                .map(stored -> days.dayOf(StoredState.pointOf(stored, days.shape().zone)));
    }
}
