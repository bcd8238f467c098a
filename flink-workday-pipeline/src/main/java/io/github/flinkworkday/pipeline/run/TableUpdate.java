package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.plan.Planner;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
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
import java.util.function.Supplier;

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
        if (settings.dryRun()) {
            TableState state = table.destination().state(table.tableName());
            updateAndSweep(share, () -> state, prepared -> {});
            return;
        }
        try (TableWriter writer = table.destination().open(table.tableName(), host.clock())) {
            updateAndSweep(
                    share,
                    writer::state,
                    prepared -> new Loader(prepared, writer, host, share, tally, notices).load());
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

    private void updateAndSweep(
            Budget.Share share, Supplier<TableState> state, Consumer<PreparedUpdate> load) {
        StoredState before = accept(state.get());
        Specification source = table.describe(share);
        update(planner.prepare(before, source, settings.sweep()), load);
        if (planner.isSweepDue(before)) {
            update(planner.prepare(accept(state.get()), source, true), load);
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
