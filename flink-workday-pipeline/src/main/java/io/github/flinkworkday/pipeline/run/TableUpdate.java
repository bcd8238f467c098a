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
    /**
     * Whether a sweep follows its update in one turn, or the work must be run a second time for it.
     */
    enum Sweeping {
        AT_ONCE,
        LATER
    }

    /** A regular update that a sweep is to follow. */
    private record Made(PreparedUpdate update, Specification source) {}

    private final Sweeping when;
    private final String runId;
    private final RunHistory history;
    private final PipelineTable table;
    private final RunSettings settings;
    private final Host host;
    private final Planner planner;
    private final ColumnNotices notices;
    private final List<Outcome> outcomes = new ArrayList<>();
    private Tally tally;
    @Nullable private Made unswept;

    TableUpdate(
            String runId,
            PipelineTable table,
            RunSettings settings,
            Host host,
            RunHistory history,
            Sweeping when) {
        this.when = when;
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

    boolean hasSweepLeft() {
        return unswept != null;
    }

    @Override
    public void run(Budget.Share share) {
        tally = new Tally(runId, table, host.clock());
        if (!settings.dryRun()) {
            try (TableWriter writer = table.destination().open(table.tableName(), host.clock())) {
                updateAndSweep(
                        share,
                        writer,
                        prepared ->
                                new Loader(prepared, writer, host, share, tally, notices, runId)
                                        .load());
            }
        } else {
            try (OpenTable open = table.destination().read(table.tableName())) {
                updateAndSweep(share, open, prepared -> {});
            }
        }
    }

    @Override
    public List<Outcome> end(@Nullable ExplainedException failure, boolean tried) {
        if (failure != null) {
            unswept = null;
            outcomes.add(
                    tally.end(tried ? Attempt.Result.FAILED : Attempt.Result.NOT_TRIED, failure));
        }
        if (!settings.dryRun()) {
            List<Attempt> attempts =
                    new ArrayList<>(outcomes.stream().map(Outcome::attempt).toList());
            if (hasSweepLeft()) {
                attempts.add(
                        Attempt.unfinished(
                                runId, table.tableName().name(), "sweep", host.clock().instant()));
            }
            history.end(runId, table, attempts);
        }
        return outcomes;
    }

    private void updateAndSweep(Budget.Share share, OpenTable open, Consumer<PreparedUpdate> load) {
        Made made = unswept;
        boolean isFirstTurn = made == null;
        unswept = null;
        if (made == null) {
            StoredState before = accept(open.state());
            Specification source = table.describe(share);
            made = new Made(planner.prepare(before, source, open), source);
            made.update().edits().forEach(edit -> host.listener().notice(table.name(), edit));
            update(made.update(), load);
        }
        PreparedUpdate first = made.update();
        if (table.shape() == Shape.Kind.SNAPSHOT
                || (settings.dryRun() && first.leavesNothingToSweep())) {
            return;
        }
        StoredState after = accept(open.state());
        if (!SweepPlanner.mayFollow(
                first,
                settings.dryRun() ? first.sweeps() : after.sweeps(),
                host.clock().instant())) {
            return;
        }
        if (isFirstTurn && when == Sweeping.LATER) {
            unswept = made;
        } else {
            planner.sweepAfter(first, after, made.source(), open.count())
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
