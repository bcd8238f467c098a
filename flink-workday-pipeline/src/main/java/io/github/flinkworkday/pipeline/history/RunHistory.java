package io.github.flinkworkday.pipeline.history;

import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.host.Listener;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Reads and writes the attempts at a pipeline's tables. Safe for several threads. */
@Internal
public final class RunHistory implements AutoCloseable {
    public static final String TABLE = "_workday_runs";
    private static final Duration KEPT = Duration.ofDays(400);

    private final Ledgers ledgers = new Ledgers(TABLE, Attempt.COLUMNS, Attempt.FORMAT_VERSION);
    private final Map<Ledger, List<Attempt>> newest = new HashMap<>();
    private final Set<Ledger> warnedOf = new HashSet<>();
    private final Listener listener;

    public RunHistory(Listener listener) {
        this.listener = listener;
    }

    /**
     * A table's newest attempt of each kind of update and each result. Those of a run that is alive
     * are left out.
     */
    public synchronized List<Attempt> newest(PipelineTable table) {
        Ledger ledger = ledgers.beside(table);
        UnaryOperator<String> fold = table.destination()::fold;
        Map<String, Boolean> alive = new HashMap<>();
        return newest
                .computeIfAbsent(
                        ledger,
                        unread ->
                                ledger
                                        .newest(
                                                List.of(
                                                        Attempt.TABLE,
                                                        Attempt.UPDATE,
                                                        Attempt.RESULT),
                                                Attempt.STARTED_AT)
                                        .stream()
                                        .map(Attempt::of)
                                        .filter(
                                                attempt ->
                                                        attempt.result()
                                                                        != Attempt.Result.UNFINISHED
                                                                || !alive.computeIfAbsent(
                                                                        attempt.runId(),
                                                                        ledger::isClaimed))
                                        .toList())
                .stream()
                .filter(
                        attempt ->
                                fold.apply(attempt.table())
                                        .equals(fold.apply(table.tableName().name())))
                .toList();
    }

    /**
     * Notes every table as unfinished, so that a run that is killed leaves a trace. Returns how
     * long each took last time.
     */
    public synchronized Map<PipelineTable, Duration> begin(
            String runId, List<PipelineTable> tables, Instant now) {
        Map<PipelineTable, Duration> durations = new HashMap<>();
        ledgers.group(tables)
                .forEach(
                        (ledger, own) ->
                                orWarn(
                                        own.get(0),
                                        () -> {
                                            own.forEach(
                                                    table ->
                                                            newest(table).stream()
                                                                    .filter(Attempt::makesCurrent)
                                                                    .max(
                                                                            Comparator.comparing(
                                                                                    Attempt
                                                                                            ::startedAt))
                                                                    .ifPresent(
                                                                            last ->
                                                                                    durations.put(
                                                                                            table,
                                                                                            last
                                                                                                    .duration())));
                                            ledger.claim(runId);
                                            ledger.replace(
                                                    List.of(
                                                            Scope.between(
                                                                    Attempt.STARTED_AT,
                                                                    null,
                                                                    now.minus(KEPT)
                                                                            .truncatedTo(
                                                                                    ChronoUnit
                                                                                            .SECONDS))),
                                                    own.stream()
                                                            .map(
                                                                    table ->
                                                                            Attempt.unfinished(
                                                                                            runId,
                                                                                            table.tableName()
                                                                                                    .name(),
                                                                                            now)
                                                                                    .toRow())
                                                            .toList());
                                        }));
        return durations;
    }

    public synchronized void end(String runId, PipelineTable table, List<Attempt> attempts) {
        Scope unfinished =
                Scope.among(
                        List.of(Attempt.RUN_ID, Attempt.TABLE),
                        List.of(List.of(runId, table.tableName().name())));
        orWarn(
                table,
                () ->
                        ledgers.beside(table)
                                .replace(
                                        List.of(unfinished),
                                        attempts.stream().map(Attempt::toRow).toList()));
    }

    @Override
    public void close() {
        ledgers.close();
    }

    private void orWarn(PipelineTable table, Runnable writing) {
        try {
            writing.run();
        } catch (RuntimeException e) {
            if (warnedOf.add(ledgers.beside(table))) {
                listener.warning(
                        table.tableName().sibling(TABLE).toString(),
                        "This run is missing from the history. "
                                + Failures.explain(e).getMessage());
            }
        }
    }
}
