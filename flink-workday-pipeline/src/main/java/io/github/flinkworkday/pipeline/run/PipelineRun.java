package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.erase.Hiding;
import io.github.flinkworkday.pipeline.read.SideBySide;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.RunHistory;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

import static java.util.Objects.requireNonNull;

/**
 * Updates the tables of a pipeline, once or round after round, and notes each attempt in the
 * history.
 */
@Internal
public final class PipelineRun {
    /** A table's first load is likely its longest. */
    private static final Duration UNKNOWN = Duration.ofDays(1);

    private final Host host;
    private final RunSettings settings;
    private final SideBySide sideBySide;

    public PipelineRun(Host host, RunSettings settings) {
        this.host = host;
        this.settings = settings;
        this.sideBySide = new SideBySide(host);
    }

    /** Runs one round. The outcomes are in the order of the tables. */
    public List<Outcome> update(List<PipelineTable> tables) {
        new Hiding(host, settings).applyTo(tables);
        String runId = UUID.randomUUID().toString();
        try (RunHistory history = new RunHistory(host.listener())) {
            Map<PipelineTable, Duration> lastTime =
                    settings.dryRun()
                            ? Map.of()
                            : history.begin(runId, tables, host.clock().instant());
            List<PipelineTable> longestFirst =
                    tables.stream()
                            .sorted(
                                    Comparator.comparing(
                                                    (PipelineTable table) ->
                                                            lastTime.getOrDefault(table, UNKNOWN))
                                            .reversed())
                            .toList();
            Map<PipelineTable, TableUpdate> updates = new HashMap<>();
            TableUpdate.Sweeping when =
                    tables.size() == 1 || settings.dryRun()
                            ? TableUpdate.Sweeping.AT_ONCE
                            : TableUpdate.Sweeping.LATER;
            tables.forEach(
                    table ->
                            updates.put(
                                    table,
                                    new TableUpdate(runId, table, settings, host, history, when)));
            Function<PipelineTable, SideBySide.Work<List<Outcome>>> work =
                    table -> requireNonNull(updates.get(table));
            Map<PipelineTable, List<Outcome>> outcomes =
                    new HashMap<>(sideBySide.run(longestFirst, work));
            // Sweeps come last, so that they delay no table's increment.
            List<PipelineTable> due =
                    longestFirst.stream()
                            .filter(table -> requireNonNull(updates.get(table)).hasSweepLeft())
                            .toList();
            outcomes.putAll(sideBySide.runNext(due, work));
            return tables.stream()
                    .flatMap(table -> requireNonNull(outcomes.get(table)).stream())
                    .toList();
        }
    }

    /** Whether another round could load anything. */
    public boolean canGoOn(List<PipelineTable> tables) {
        return !sideBySide.areAllRefused(tables);
    }
}
