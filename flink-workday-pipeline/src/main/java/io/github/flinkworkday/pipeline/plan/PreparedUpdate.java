package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import java.util.List;

/**
 * An update that has passed every check that needs no rows. Its columns may still grow as rows are
 * read.
 *
 * @param listed all of the report's partitions, of which the plan may read fewer; empty if they
 *     can't be known yet
 */
@Internal
public record PreparedUpdate(
        PipelineTable table,
        RunSettings settings,
        StoredState stored,
        ReportColumns columns,
        UpdatePlan plan,
        List<List<String>> listed) {
    public String name() {
        return settings.nameOf(table, plan);
    }

    /** What the update builds on. */
    public Coverage coverage() {
        return settings.fullRefresh() ? Coverage.NONE : stored.coverage();
    }

    /** Whether the table remembers which values of its split prompt have their history loaded. */
    public boolean tracksSplitValues() {
        return table.isIncremental() && table.options().get("split.values-from").isPresent();
    }

    public Shape shape() {
        return columns.table().shape;
    }

    /** Whether a read by that plan shows every row that belongs in the table. */
    public boolean readsAll(UpdatePlan read) {
        return read.partitions.size() == listed.size()
                && shape().coversHistory(read, plan.before, plan.began);
    }

    /** What it reads, as a cell of the closing table. */
    public String range() {
        if (plan.isEmpty()) {
            return "none";
        }
        return table.shape() == Shape.Kind.SNAPSHOT ? "all" : shape().describe(plan);
    }

    /** What it reads, as words that follow "Reading". */
    public String describe() {
        return plan.isEmpty() && !table.isIncremental()
                ? "nothing, since all partitions are loaded"
                : shape().describe(plan);
    }

    /** The plan with one partition standing for all, which is enough for a rehearsal. */
    public UpdatePlan shortPlan() {
        return listed.isEmpty() ? plan : plan.withPartitions(listed.subList(0, 1));
    }
}
