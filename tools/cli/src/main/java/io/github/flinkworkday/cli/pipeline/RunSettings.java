package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.connector.cursor.UpdatePlan;

import java.util.Locale;

/** What the options of {@code run} ask of every report. */
public record RunSettings(
        Period period, boolean sweep, boolean fullRefresh, boolean allowDeletes, boolean dryRun) {
    /** The word for an update, in the closing table and in the increment log. */
    String nameOf(UpdatePlan plan) {
        if (fullRefresh) {
            return "full refresh";
        }
        return plan.kind == UpdatePlan.Kind.FULL_SWEEP
                ? "sweep"
                : plan.kind.name().toLowerCase(Locale.ROOT);
    }
}
