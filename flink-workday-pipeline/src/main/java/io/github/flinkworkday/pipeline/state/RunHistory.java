package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.Listener;
import io.github.flinkworkday.pipeline.error.Failures;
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
    private final Map<List<Object>, Boolean> alive = new HashMap<>();
    private final Listener listener;
    private boolean hasNamedRun;

    public RunHistory(Listener listener) {
        this.listener = listener;
    }

    /**
     * A table's newest attempt of each kind of update, result and fault. Those of a run that is
     * alive are left out.
     */
    public synchronized List<Attempt> newest(PipelineTable table) {
        return stored(table).stream().filter(attempt -> !isAtWork(table, attempt)).toList();
    }

    /** Whether a run that is alive has yet to finish the table. */
    public synchronized boolean isBeingUpdated(PipelineTable table) {
        return stored(table).stream().anyMatch(attempt -> isAtWork(table, attempt));
    }

    /**
     * Notes every table as unfinished, so that a run that is killed leaves a trace. Returns how
     * long each took last time.
     */
    public synchronized Map<PipelineTable, Duration> begin(
            String runId, List<PipelineTable> tables, Instant now) {
        Map<PipelineTable, Duration> durations = new HashMap<>();
        for (List<PipelineTable> own : ledgers.group(tables).values()) {
            orWarn(
                    own.get(0),
                    () -> {
                        durations.putAll(lastDurations(own));
                        noteUnfinished(runId, own, now);
                    });
        }
        return durations;
    }

    public synchronized void end(String runId, PipelineTable table, List<Attempt> attempts) {
        if (!hasNamedRun && attempts.stream().anyMatch(attempt -> attempt.fault() != null)) {
            // The history and alerts lack the message, and point to this output.
            hasNamedRun = true;
            listener.notice(TABLE, "This is run " + runId + ".");
        }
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

    private List<Attempt> stored(PipelineTable table) {
        UnaryOperator<String> fold = table.destination()::fold;
        String name = fold.apply(table.tableName().name());
        return newest.computeIfAbsent(ledgers.beside(table), RunHistory::read).stream()
                .filter(attempt -> fold.apply(attempt.table()).equals(name))
                .toList();
    }

    private static List<Attempt> read(Ledger ledger) {
        List<String> groups =
                List.of(Attempt.TABLE, Attempt.UPDATE, Attempt.RESULT, Attempt.ERROR_KIND);
        return ledger.newest(groups, Attempt.STARTED_AT).stream().map(Attempt::of).toList();
    }

    private boolean isAtWork(PipelineTable table, Attempt attempt) {
        Ledger ledger = ledgers.beside(table);
        return attempt.result() == Attempt.Result.UNFINISHED
                && alive.computeIfAbsent(
                        List.of(ledger, attempt.runId()),
                        unasked -> ledger.isClaimed(attempt.runId()));
    }

    private Map<PipelineTable, Duration> lastDurations(List<PipelineTable> tables) {
        Map<PipelineTable, Duration> durations = new HashMap<>();
        for (PipelineTable table : tables) {
            stored(table).stream()
                    .filter(Attempt::makesCurrent)
                    .max(Comparator.comparing(Attempt::startedAt))
                    .ifPresent(last -> durations.put(table, last.duration()));
        }
        return durations;
    }

    /** For tables that share a ledger. Attempts that are too old to keep go meanwhile. */
    private void noteUnfinished(String runId, List<PipelineTable> tables, Instant now) {
        Ledger ledger = ledgers.beside(tables.get(0));
        Instant oldest = now.minus(KEPT).truncatedTo(ChronoUnit.SECONDS);
        ledger.claim(runId);
        ledger.replace(
                List.of(Scope.between(Attempt.STARTED_AT, null, oldest)),
                tables.stream()
                        .map(
                                table ->
                                        Attempt.unfinished(
                                                        runId, table.tableName().name(), null, now)
                                                .toRow())
                        .toList());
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
