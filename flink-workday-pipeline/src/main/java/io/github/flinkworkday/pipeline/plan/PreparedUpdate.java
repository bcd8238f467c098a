package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.pipeline.columns.ColumnNames;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

import static java.util.stream.Collectors.joining;

/**
 * An update that has passed every check that needs no rows. Its columns may still grow as rows are
 * read.
 *
 * @param listed all of the report's partitions, of which the plan may read fewer; empty if they
 *     can't be known yet
 * @param sweeps as stored, with the days that edits of the file make due
 * @param edits says what those edits lead to
 * @param sweep null unless this is a sweep that the schedule keeps track of
 */
@Internal
public record PreparedUpdate(
        PipelineTable table,
        RunSettings settings,
        StoredState stored,
        ReportColumns columns,
        UpdatePlan plan,
        List<List<String>> listed,
        Sweeps sweeps,
        List<String> edits,
        @Nullable Sweep sweep) {

    public String name() {
        return nameOf(plan);
    }

    /** The word for one of its commits. */
    public String nameOf(UpdatePlan slice) {
        return sweep == null ? settings.nameOf(table, slice) : "sweep";
    }

    public boolean isSweep() {
        return sweep != null || settings.sweep();
    }

    PreparedUpdate sweeping(UpdatePlan span, Sweep part) {
        return new PreparedUpdate(
                table, settings, stored, columns, span, listed, sweeps, edits, part);
    }

    /** Only for an incremental table. */
    public StoredDays days() {
        return new StoredDays(shape(), plan, sweeps);
    }

    /**
     * Whether this regular update reads every day or partition that the table has, so that no sweep
     * need follow.
     */
    public boolean leavesNothingToSweep() {
        if (settings.fullRefresh()) {
            return true;
        }
        return switch (table.shape()) {
            case SNAPSHOT -> true;
            case PARTITIONED ->
                    coverage().loaded().isEmpty()
                            || (!plan.isEmpty() && plan.partitions.size() == listed.size());
            case BY_HIDDEN_CURSOR ->
                    plan.kind == UpdatePlan.Kind.INCREMENT
                            && !stored.table().is(TableState.Trait.HAS_ROWS)
                            && stored.mark() == null;
            case BY_COLUMN ->
                    plan.kind == UpdatePlan.Kind.INCREMENT
                            && (days().loaded().minus(days().from(plan)).isEmpty()
                                    || (stored.mark() == null
                                            && sweeps.earlier().isEmpty()
                                            && !stored.table().is(TableState.Trait.HAS_ROWS)));
        };
    }

    /** The columns that a table which has rows is about to gain. */
    public static List<String> newColumns(StoredState stored, ColumnNames names) {
        Set<String> had = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        had.addAll(stored.table().loadedColumns().keySet());
        had.addAll(names.renames().values());
        return stored.table().is(TableState.Trait.HAS_ROWS)
                ? names.columns().keySet().stream().filter(column -> !had.contains(column)).toList()
                : List.of();
    }

    private String describeReads() {
        return sweep == null || table.shape() != Shape.Kind.BY_COLUMN
                ? shape().describe(plan)
                : days().reads(sweep.days()).stream().map(shape()::describe).collect(joining(", "));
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
        return table.shape() == Shape.Kind.SNAPSHOT ? "all" : describeReads();
    }

    /** What it reads, as words that follow "Reading". */
    public String describe() {
        return plan.isEmpty() && !table.isIncremental()
                ? "nothing, since all partitions are loaded"
                : describeReads();
    }

    /** The plan with one partition standing for all, which is enough for a rehearsal. */
    public UpdatePlan shortPlan() {
        return listed.isEmpty() ? plan : plan.withPartitions(listed.subList(0, 1));
    }
}
