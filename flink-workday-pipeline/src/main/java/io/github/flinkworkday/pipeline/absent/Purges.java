package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.PurgeRule;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.settings.SweepOptions;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;

import java.time.LocalDate;

/** Turns the options, and what a table remembers, into the rule for its absent rows. */
@Internal
public record Purges(PipelineTable table, RunSettings settings, Sweeps sweeps) {
    /** A range that is set says {@code remove} inside it. */
    public PurgeRule.Fate answer() {
        SweepOptions options = table.options().sweeps();
        if (removesNothing()) {
            return PurgeRule.Fate.KEEP;
        }
        boolean hasRange = options.reach() == SweepOptions.Reach.ALL || isBounded();
        return options.purged() == PurgeRule.Fate.ASK && hasRange
                ? PurgeRule.Fate.REMOVE
                : options.purged();
    }

    /** Whether the options say that some absent rows are to stay. */
    public boolean mayKeep() {
        return answer() == PurgeRule.Fate.KEEP || isBounded();
    }

    /** Whether every absent row counts as purged, and not only the oldest ones. */
    boolean concernsAll() {
        boolean keepsUndated =
                table.shape() == Shape.Kind.BY_HIDDEN_CURSOR && answer() == PurgeRule.Fate.KEEP;
        return removesNothing()
                || keepsUndated
                || (sweeps.promised() && !(isAsked() && answer() == PurgeRule.Fate.ASK));
    }

    /** Whether rows that stay are to stay even if the report gains an older one. */
    boolean keepsForGood() {
        return table.options().sweeps().purged() == PurgeRule.Fate.KEEP && !concernsAll();
    }

    long firstRemovable(long today) {
        long ofRange =
                isBounded() ? table.options().sweeps().range(today).first() : Days.ALL.first();
        return answer() == PurgeRule.Fate.KEEP
                ? Math.max(ofRange, sweeps.keptUntil() + 1)
                : ofRange;
    }

    PurgeRule rule(long today) {
        return new PurgeRule(answer(), firstRemovable(today), concernsAll());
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
