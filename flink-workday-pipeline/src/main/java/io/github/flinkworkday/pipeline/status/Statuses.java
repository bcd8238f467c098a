package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.incremental.destination.History;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.history.Attempt;
import io.github.flinkworkday.pipeline.history.RunHistory;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.run.Outcome;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Works out how the tables of a pipeline are doing, from their destinations alone. */
@Internal
public final class Statuses {
    /** Enough to look past a few backfills and overrides. */
    private static final int LOG_ENTRIES = 20;

    private Statuses() {}

    /**
     * A table whose destination can't be asked is failed, with that error.
     *
     * @param justMade the outcomes of this process, which the history may lack
     * @param failures gets the reason why a destination could not be asked
     */
    public static List<TableStatus> of(
            List<PipelineTable> tables,
            List<Outcome> justMade,
            Host host,
            Consumer<ExplainedException> failures) {
        Map<Object, String> unreachable = new HashMap<>();
        List<TableStatus> statuses = new ArrayList<>();
        try (RunHistory history = new RunHistory(host.listener())) {
            for (PipelineTable table : tables) {
                List<Attempt> attempts =
                        justMade.stream()
                                .filter(outcome -> outcome.table() == table)
                                .map(Outcome::attempt)
                                .collect(Collectors.toCollection(ArrayList::new));
                String error = unreachable.get(table.destination());
                try {
                    if (error == null) {
                        attempts.addAll(history.newest(table));
                        statuses.add(of(table, attempts, host.clock().instant()));
                        continue;
                    }
                } catch (RuntimeException e) {
                    ExplainedException failure = Remedies.explain(e, table.name());
                    failures.accept(failure);
                    error = failure.getMessage();
                    if (failure.status() == ExitStatus.TRY_AGAIN) {
                        unreachable.put(table.destination(), error);
                    }
                }
                // This process's own attempts say more than the failure to read the others.
                statuses.add(
                        attempts.isEmpty()
                                ? new TableStatus(
                                        table,
                                        TableStatus.State.FAILED,
                                        false,
                                        null,
                                        null,
                                        null,
                                        error,
                                        0)
                                : TableStatus.of(
                                        table, attempts, true, null, null, host.clock().instant()));
            }
        }
        return statuses;
    }

    private static TableStatus of(PipelineTable table, List<Attempt> attempts, Instant now) {
        StoredState stored =
                StoredState.of(table.name(), table.destination().state(table.tableName()));
        boolean predatesHistory =
                stored.isLoadedByPipeline() && attempts.stream().noneMatch(Attempt::makesCurrent);
        return TableStatus.of(
                        table,
                        attempts,
                        stored.exists(),
                        predatesHistory ? lastLoad(table) : null,
                        stored.mark(),
                        now)
                .withSetAside(stored.coverage().setAside());
    }

    @Nullable
    private static Instant lastLoad(PipelineTable table) {
        History log = table.destination().history(table.tableName(), null, LOG_ENTRIES);
        List<String> regular = List.of("increment", "snapshot", "full refresh");
        return log.entries.stream()
                .filter(
                        entry ->
                                regular.contains(
                                        String.valueOf(entry.get(log.columns.indexOf("origin")))))
                .map(entry -> (Instant) entry.get(log.columns.indexOf("loaded_at")))
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder())
                .orElse(null);
    }
}
