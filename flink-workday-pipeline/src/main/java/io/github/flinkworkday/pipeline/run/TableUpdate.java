package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.plan.Planner;
import io.github.flinkworkday.pipeline.plan.Prepared;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.StoredState;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** All that one run does to one table: its update, and then a sweep if one is due. */
final class TableUpdate {
    private final PipelineTable table;
    private final RunSettings settings;
    private final Host host;
    private final Planner planner;
    private final ColumnNotices notices;
    private final List<Outcome> outcomes = new ArrayList<>();
    private Tally tally;

    TableUpdate(PipelineTable table, RunSettings settings, Host host) {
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
        this.tally = new Tally(table.name());
    }

    void run() {
        if (settings.dryRun()) {
            TableState state = table.destination().state(table.tableName());
            updateAndSweep(() -> state, prepared -> {});
            return;
        }
        try (TableWriter writer = table.destination().open(table.tableName(), host.clock())) {
            updateAndSweep(
                    writer::state,
                    prepared -> new Loader(prepared, writer, host, tally, notices).load());
        }
    }

    /** The updates that were made, and after them the one that failed or was not tried. */
    List<Outcome> outcomes(Outcome.Result ofTheRest, @Nullable ExplainedException failure) {
        return failure == null
                ? outcomes
                : Stream.concat(outcomes.stream(), Stream.of(tally.end(ofTheRest, failure)))
                        .toList();
    }

    private void updateAndSweep(Supplier<TableState> state, Consumer<Prepared> load) {
        StoredState before = accept(state.get());
        Optional<ReportSchema> schema = ReportReader.schemaOf(table);
        update(planner.prepare(before, schema, settings.sweep()), load);
        if (planner.isSweepDue(before)) {
            update(planner.prepare(accept(state.get()), schema, true), load);
        }
    }

    private StoredState accept(TableState state) {
        tally.startsAt(state.mark());
        return planner.accept(state);
    }

    private void update(Prepared prepared, Consumer<Prepared> load) {
        tally.planned(prepared);
        load.accept(prepared);
        outcomes.add(
                tally.end(settings.dryRun() ? Outcome.Result.DRY_RUN : Outcome.Result.DONE, null));
        tally = new Tally(table.name());
    }
}
