package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.plan.Planner;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.plan.SweepPlanner;
import io.github.flinkworkday.pipeline.read.SideBySide;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Attempt;
import io.github.flinkworkday.pipeline.state.RunHistory;
import io.github.flinkworkday.pipeline.state.StoredState;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** All that one run does to one table: its update, and then a sweep if one is due. */
final class TableUpdate implements SideBySide.Work<List<Outcome>> {
    private final String runId;
    private final RunHistory history;
    private final PipelineTable table;
    private final RunSettings settings;
    private final Host host;
    private final Planner planner;
    private final ColumnNotices notices;
    private final List<Outcome> outcomes = new ArrayList<>();
    private Tally tally;

    TableUpdate(
            String runId,
            PipelineTable table,
            RunSettings settings,
            Host host,
            RunHistory history) {
        this.runId = runId;
        this.history = history;
        this.table = table;
        this.settings = settings;
        this.host = host;
        this.planner =
                new Planner(
                        table,
                        settings,
                        host.clock(),
                        warning -> host.listener().warning(table.name(), warning));
        this.notices = new ColumnNotices(table, host.listener());
        this.tally = new Tally(runId, table, host.clock());
    }

    @Override
    public void run(Budget.Share share) {
        if (!settings.dryRun()) {
            try (TableWriter writer = table.destination().open(table.tableName(), host.clock())) {
                updateAndSweep(
                        share,
                        writer,
                        prepared ->
                                new Loader(prepared, writer, host, share, tally, notices, runId)
                                        .load());
            }
        } else if (table.destination().state(table.tableName()).is(TableState.Trait.EXISTS)) {
            try (OpenTable open = table.destination().read(table.tableName())) {
                updateAndSweep(share, open, prepared -> {});
            }
        } else {
            update(
                    planner.prepare(accept(TableState.NONE), table.describe(share), null),
                    prepared -> {});
        }
    }

    @Override
    public List<Outcome> end(@Nullable ExplainedException failure, boolean tried) {
        if (failure != null) {
            outcomes.add(
                    tally.end(tried ? Attempt.Result.FAILED : Attempt.Result.NOT_TRIED, failure));
        }
        if (!settings.dryRun()) {
            history.end(runId, table, outcomes.stream().map(Outcome::attempt).toList());
        }
        return outcomes;
    }

    private void updateAndSweep(Budget.Share share, OpenTable open, Consumer<PreparedUpdate> load) {
        StoredState before = accept(open.state());
        Specification source = table.describe(share);
        PreparedUpdate first = planner.prepare(before, source, open);
        first.edits().forEach(edit -> host.listener().notice(table.name(), edit));
        update(first, load);
        if (table.shape() == Shape.Kind.SNAPSHOT
                || (settings.dryRun() && first.leavesNothingToSweep())) {
            return;
        }
        StoredState after = accept(open.state());
        if (SweepPlanner.mayFollow(
                first,
                settings.dryRun() ? first.sweeps() : after.sweeps(),
                host.clock().instant())) {
            planner.sweepAfter(first, after, source, open.count())
                    .ifPresent(sweep -> update(sweep, load));
        }
    }

    private StoredState accept(TableState state) {
        tally.startsAt(state.mark());
        return planner.accept(state);
    }

    private void update(PreparedUpdate prepared, Consumer<PreparedUpdate> load) {
        tally.planned(prepared);
        load.accept(prepared);
        outcomes.add(
                tally.end(settings.dryRun() ? Attempt.Result.DRY_RUN : Attempt.Result.DONE, null));
        tally = new Tally(runId, table, host.clock());
    }
}
