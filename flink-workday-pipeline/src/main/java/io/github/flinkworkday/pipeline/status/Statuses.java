package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.incremental.destination.LogEntries;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.run.Outcome;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Attempt;
import io.github.flinkworkday.pipeline.state.RunHistory;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Works out how the tables of a pipeline are doing, from their destinations alone. */
@Internal
public final class Statuses {
    /** Enough to look past a few backfills and overrides. */
    private static final int LOG_ENTRIES = 20;

    private static final List<String> REGULAR_UPDATES =
            List.of("increment", "snapshot", "partitions", "full refresh");

    /** A commit is stamped a little after the one before it, even if the clock stands still. */
    private static final Duration STAMP_TOLERANCE = Duration.ofSeconds(1);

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
        Instant now = host.clock().instant();
        Map<Object, Trouble> unreachable = new HashMap<>();
        List<TableStatus> statuses = new ArrayList<>();
        try (RunHistory history = new RunHistory(host.listener())) {
            for (PipelineTable table : tables) {
                List<Attempt> own =
                        justMade.stream()
                                .filter(outcome -> outcome.table() == table)
                                .map(Outcome::attempt)
                                .toList();
                Trouble trouble = unreachable.get(table.destination());
                try {
                    if (trouble == null) {
                        statuses.add(read(table, own, history, now));
                        continue;
                    }
                } catch (RuntimeException e) {
                    ExplainedException failure = Remedies.explain(e, table::fullRefreshAdvice);
                    failures.accept(failure);
                    trouble = Trouble.of(failure);
                    if (failure.status() == ExitStatus.TRY_AGAIN) {
                        unreachable.put(table.destination(), trouble);
                    }
                }
                statuses.add(withoutDestination(table, own, trouble, now));
            }
        }
        return statuses;
    }

    private static TableStatus read(
            PipelineTable table, List<Attempt> own, RunHistory history, Instant now) {
        List<Attempt> attempts = new ArrayList<>(own);
        attempts.addAll(history.newest(table));
        boolean beingUpdated = history.isBeingUpdated(table);
        if (beingUpdated) {
            // The run that has the table will say how it is doing.
            attempts.removeIf(Attempt::lostToAnother);
        }
        StoredState stored =
                StoredState.of(table.name(), table.destination().state(table.tableName()));
        TableStatus status =
                TableStatus.of(table, attempts, stored.exists(), stored.mark(), now)
                        .withSetAside(stored.coverage().setAside())
                        .withSweepsOf(stored, now);
        Instant recorded = status.lastSuccess();
        if (status.state() == TableStatus.State.FAILED
                || !stored.isLoadedByPipeline()
                || own.stream().anyMatch(Attempt::makesCurrent)
                || (beingUpdated && recorded != null)) {
            return status;
        }
        return lastLoad(table, now)
                .filter(
                        loadedAt ->
                                recorded == null
                                        || loadedAt.isAfter(recorded.plus(STAMP_TOLERANCE)))
                .map(status::withUnrecordedLoad)
                .orElse(status);
    }

    /**
     * This process's own attempts say more than the failure to read the others, if they say
     * anything.
     */
    private static TableStatus withoutDestination(
            PipelineTable table, List<Attempt> own, Trouble trouble, Instant now) {
        if (own.isEmpty()) {
            return TableStatus.unread(table, TableStatus.State.FAILED, trouble);
        }
        TableStatus status = TableStatus.of(table, own, true, null, now);
        boolean saysNothing =
                status.state() == TableStatus.State.NEVER
                        || own.stream().allMatch(Attempt::lostToAnother);
        return saysNothing ? TableStatus.unread(table, TableStatus.State.UNKNOWN, trouble) : status;
    }

    /** By the table's own log. A load that began since the history was read does not count. */
    private static Optional<Instant> lastLoad(PipelineTable table, Instant now) {
        LogEntries log = table.destination().log(table.tableName(), null, LOG_ENTRIES);
        int origin = log.columns.indexOf("origin");
        int loadedAt = log.columns.indexOf("loaded_at");
        return log.entries.stream()
                .filter(entry -> REGULAR_UPDATES.contains(String.valueOf(entry.get(origin))))
                .map(entry -> (Instant) entry.get(loadedAt))
                .filter(time -> time != null && time.isBefore(now.plus(STAMP_TOLERANCE)))
                .max(Comparator.naturalOrder());
    }
}
