package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;

import org.apache.flink.annotation.Internal;

import java.util.Locale;

/** What the options of {@code run} ask of every report. */
@Internal
public record RunSettings(
        Period period, boolean sweep, boolean fullRefresh, boolean allowDeletes, boolean dryRun) {
    /** A run that writes nothing, with no options but the period. */
    public static RunSettings rehearsal(Period period) {
        return new RunSettings(period, false, false, false, true);
    }

    /** The sweep of all that a comparison stands for. */
    public static RunSettings comparison() {
        return new RunSettings(new Period(null, null, null), true, false, false, true);
    }

    /** The word for an update, in the closing table and in the increment log. */
    public String nameOf(PipelineTable table, UpdatePlan plan) {
        if (fullRefresh) {
            return "full refresh";
        } else if (table.shape() == Shape.Kind.PARTITIONED) {
            return sweep ? "sweep" : period.partitions().isEmpty() ? "partitions" : "backfill";
        }
        return sweep && table.isIncremental() ? "sweep" : plan.kind.name().toLowerCase(Locale.ROOT);
    }
}
