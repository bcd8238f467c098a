package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.columns.ClearValues;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Takes off the disk what a file newly excludes or hashes. It comes before a run opens anything,
 * since a DuckDB file is written anew. A table for which it fails is then refused by the run
 * itself.
 */
@Internal
public record Hiding(Host host, RunSettings settings) {

    public void applyTo(List<PipelineTable> tables) {
        if (settings.dryRun() || !(settings.allowDeletes() || settings.fullRefresh())) {
            return;
        }
        Map<Destination, List<Copies>> hidden = new LinkedHashMap<>();
        for (PipelineTable table : tables) {
            try {
                hide(table).ifPresent(copies -> add(hidden, copies));
            } catch (RuntimeException e) {
                warn(table, e);
                if (Failures.find(e, WorkdayException.class).isPresent()) {
                    // No budget holds these requests back, and more of them could lock the account.
                    break;
                }
            }
        }
        hidden.values().forEach(this::wipe);
    }

    private static void add(Map<Destination, List<Copies>> hidden, Copies copies) {
        hidden.computeIfAbsent(copies.table().destination(), place -> new ArrayList<>())
                .add(copies);
    }

    /** Empty unless the table's files are to be wiped. */
    private Optional<Copies> hide(PipelineTable table) {
        TableState found = stateOf(table);
        StoredState state = StoredState.of(table.name(), found);
        Copies copies = new Copies(table, found);
        if (ClearValues.mayBeIn(table, state)) {
            new Safeguards(table, state).requireOwnTable();
            ReportColumns columns =
                    ReportColumns.toLoad(
                            table,
                            table.options().specification().withFields(),
                            state,
                            settings.fullRefresh());
            // What is wrong with the file must show before anything is lost.
            columns.refuseChangedAliases();
            columns.table();
            ClearValues clear = columns.clearValues();
            if (!clear.isEmpty()) {
                hide(copies, clear);
                return Optional.of(copies);
            }
        }
        return Optional.of(copies).filter(any -> found.properties().containsKey(Eraser.HIDDEN));
    }

    private static TableState stateOf(PipelineTable table) {
        try {
            return table.destination().state(table.tableName());
        } catch (IncrementalLoadException toldByTheRun) {
            return TableState.NONE;
        }
    }

    /** The table itself is last, so that a run after a failure still finds all to do. */
    private void hide(Copies copies, ClearValues clear) {
        PipelineTable table = copies.table();
        Eraser eraser = table.destination().eraser(host.clock());
        host.listener().notice(table.name(), "This run " + clear.describe() + ".");
        copies.ofRows()
                .forEach(copy -> eraser.hide(copy, clear.hidden(), UnaryOperator.identity()));
        copies.unlistRejects();
        eraser.hide(table.tableName(), clear.hidden(), clear::edit);
    }

    /** For tables of one destination. */
    private void wipe(List<Copies> hidden) {
        PipelineTable first = hidden.get(0).table();
        Eraser eraser = first.destination().eraser(host.clock());
        try {
            List<String> left =
                    new ArrayList<>(
                            eraser.wipe(
                                    hidden.stream()
                                            .map(Copies::all)
                                            .flatMap(List::stream)
                                            .distinct()
                                            .toList()));
            left.add("Backups, and the tables that loads have filled from it.");
            for (Copies copies : hidden) {
                copies.ofRows().forEach(copy -> eraser.editProperties(copy, Hiding::wiped));
                eraser.editProperties(copies.table().tableName(), Hiding::wiped);
                host.listener()
                        .notice(
                                copies.table().name(),
                                "The clear values are off the disk. Out of reach: "
                                        + String.join(" ", left));
            }
        } catch (RuntimeException e) {
            warn(first, e);
        }
    }

    private static Map<String, String> wiped(Map<String, String> properties) {
        Map<String, String> edited = new HashMap<>(properties);
        edited.remove(Eraser.HIDDEN);
        return edited;
    }

    private void warn(PipelineTable table, RuntimeException thrown) {
        ExplainedException failure = Remedies.explain(thrown, table::fullRefreshAdvice);
        if (failure.status() == ExitStatus.INTERRUPTED) {
            throw failure;
        }
        host.listener().warning(table.name(), failure.getMessage());
    }
}
