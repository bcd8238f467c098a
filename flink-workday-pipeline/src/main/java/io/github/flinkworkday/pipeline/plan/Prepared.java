package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.cursor.ReadRules;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

/**
 * An update that nothing known so far speaks against. Its columns may still grow as rows are read.
 */
@Internal
public record Prepared(
        PipelineTable table,
        RunSettings settings,
        StoredState stored,
        ReportColumns columns,
        UpdatePlan plan) {
    public String name() {
        return settings.nameOf(plan);
    }

    /** For the closing table. */
    public String range() {
        ReadRules rules = columns.table().rules;
        return rules.cursor == null ? "all" : plan.ticks.isEmpty() ? "none" : plan.describe(rules);
    }
}
