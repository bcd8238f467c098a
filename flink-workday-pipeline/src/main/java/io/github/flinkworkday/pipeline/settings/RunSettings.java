package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.cursor.UpdatePlan;

import org.apache.flink.annotation.Internal;

import java.util.Locale;

/** What the options of {@code run} ask of every report. */
@Internal
public record RunSettings(
        Period period, boolean sweep, boolean fullRefresh, boolean allowDeletes, boolean dryRun) {
    /** A run with no options but the period. */
    public static RunSettings plain(Period period) {
        return new RunSettings(period, false, false, false, false);
    }

    /** The word for an update, in the closing table and in the increment log. */
    public String nameOf(UpdatePlan plan) {
        if (fullRefresh) {
            return "full refresh";
        }
        return plan.kind == UpdatePlan.Kind.FULL_SWEEP
                ? "sweep"
                : plan.kind.name().toLowerCase(Locale.ROOT);
    }
}
