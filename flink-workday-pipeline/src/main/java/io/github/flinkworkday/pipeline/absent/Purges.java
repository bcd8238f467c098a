package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.settings.SweepOptions;
import io.github.flinkworkday.pipeline.settings.SweepOptions.Fate;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;

import java.time.LocalDate;
import java.util.Locale;
import java.util.Optional;

/** Turns the options, and what a table remembers, into the rule for its absent rows. */
@Internal
public record Purges(PipelineTable table, RunSettings settings, Sweeps sweeps) {
    /** A range that is set says {@code remove} inside it. */
    public Fate answer() {
        SweepOptions options = table.options().sweeps();
        if (removesNothing()) {
            return Fate.KEEP;
        }
        boolean hasRange = options.reach() == SweepOptions.Reach.ALL || isBounded();
        return options.purged() == Fate.ASK && hasRange ? Fate.REMOVE : options.purged();
    }

    /** Whether the options say that some absent rows are to stay. */
    public boolean mayKeep() {
        return answer() == Fate.KEEP || isBounded();
    }

    /** Whether every absent row counts as purged, and not only the oldest ones. */
    boolean concernsAll() {
        boolean keepsUndated =
                table.shape() == Shape.Kind.BY_HIDDEN_CURSOR && answer() == Fate.KEEP;
        return removesNothing()
                || keepsUndated
                || (sweeps.promised() && !(isAsked() && answer() == Fate.ASK));
    }

    /** Whether rows that stay are to stay even if the report gains an older one. */
    boolean keepsForGood() {
        return table.options().sweeps().purged() == Fate.KEEP && !concernsAll();
    }

    long firstRemovable(long today) {
        long ofRange =
                isBounded() ? table.options().sweeps().range(today).first() : Days.ALL.first();
        return answer() == Fate.KEEP ? Math.max(ofRange, sweeps.keptUntil() + 1) : ofRange;
    }

    /** The fate of a row without a date, which is not purged by age. */
    Fate ofUndated() {
        return concernsAll() ? answer() : Fate.REMOVE;
    }

    String question(long rows, Days days) {
        String dated =
                days.isEmpty()
                        ? ""
                        : ", dated "
                                + LocalDate.ofEpochDay(days.first())
                                + (days.count() == 1
                                        ? ""
                                        : " to " + LocalDate.ofEpochDay(days.last()));
        String doubt =
                concernsAll()
                        ? "The table was loaded when such rows were kept."
                        : "The report has no older row, so Workday may have purged them by age, unless the user has lost access to them.";
        return "The report no longer has %s of the table%s. %s They stay for now, and all else is loaded. Set deletes.purged under options: keep, for such rows to stay for good, or remove, for them to leave the table."
                .formatted(Wording.count(rows, "row"), dated, doubt);
    }

    /**
     * The guard's objection to keeping more rows for good, since a lost permission looks just like
     * a purge.
     *
     * @param oldest the day of the report's oldest row; {@link Long#MAX_VALUE} if it has none
     */
    Optional<String> doubt(long purged, long stored, long oldest, double maxShare) {
        boolean isEmpty = oldest == Long.MAX_VALUE;
        boolean areMany = purged > DeleteGuard.ALWAYS_ALLOWED && purged > maxShare * stored;
        if (settings.allowDeletes() || maxShare >= 1 || !(isEmpty || areMany)) {
            return Optional.empty();
        }
        String lacks = isEmpty ? "any row" : "a row before " + LocalDate.ofEpochDay(oldest);
        return Optional.of(
                ("The report no longer has %s, so %s of the table's %s would count as purged for good. They stay, and all else is loaded. A changed Workday permission or report filter looks just like this: check what the integration user may see. If Workday has purged them, run once with --allow-deletes, which keeps them.")
                        .formatted(
                                lacks,
                                String.format(Locale.ROOT, "%,d", purged),
                                Wording.count(stored, "row")));
    }

    private boolean removesNothing() {
        return table.options().sweeps().reach() == SweepOptions.Reach.NONE && !isAsked();
    }

    private boolean isAsked() {
        return settings.sweep() || settings.fullRefresh();
    }

    private boolean isBounded() {
        return table.options().sweeps().reach() == SweepOptions.Reach.BOUNDED
                && !(settings.sweep() && settings.period().isBounded());
    }
}
