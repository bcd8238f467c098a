package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.ReadRules;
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
public record Prepared(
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

    /** The cursor values from the first load's start to the end of a regular update. */
    public Range wholeRange() {
        Cursor cursor = columns.table().rules.cursor;
        return cursor == null ? Range.ALL : cursor.sweepRange(plan.before, plan.began, null);
    }

    /** Whether a read by that plan shows every row that belongs in the table. */
    public boolean readsAll(UpdatePlan read) {
        Range whole = wholeRange();
        return read.partitions.size() == listed.size()
                && read.covered(columns.table().rules).intersect(whole).equals(whole);
    }

    /** What it reads, as a cell of the closing table. */
    public String range() {
        ReadRules rules = columns.table().rules;
        return plan.units.isEmpty()
                ? "none"
                : rules.cursor == null && !rules.isPartitioned() ? "all" : plan.describe(rules);
    }

    /** What it reads, as words that follow "Reading". */
    public String describe() {
        return plan.units.isEmpty() && !table.isIncremental()
                ? "nothing, since all partitions are loaded"
                : plan.describe(columns.table().rules);
    }

    /** The plan with one partition standing for all, which is enough for a rehearsal. */
    public UpdatePlan shortPlan() {
        return listed.isEmpty() ? plan : plan.withPartitions(listed.subList(0, 1));
    }
}
