package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/** Works on several tables at once. One's failure does not stop the rest. */
@Internal
public final class SideBySide {
    /** What a running report may hold of the heap: its buffers, and a few of the largest rows. */
    private static final long HEAP_PER_REPORT = 48L << 20;

    /** The work on one table. */
    @Internal
    public interface Work<T> {
        /** Asks Workday only through the share. */
        void run(Budget.Share share);

        /** Called once, also for a table that was never started. */
        T end(@Nullable ExplainedException failure, boolean tried);
    }

    private final Host host;

    /** By tenant. Each round has new ones, which take over what is known of the credentials. */
    private final Map<String, Budget> budgets = new HashMap<>();

    @Nullable private ExplainedException interruption;

    public SideBySide(Host host) {
        this.host = host;
    }

    /** Whether Workday has refused the credentials of all these tables. */
    public boolean areAllRefused(List<PipelineTable> tables) {
        return tables.stream().allMatch(this::isRefused);
    }

    /**
     * Starts the tables in the given order, as room allows, and returns when all have ended. An
     * interrupt stops them.
     */
    public <T> Map<PipelineTable, T> run(
            List<PipelineTable> tables, Function<PipelineTable, Work<T>> work) {
        interruption = null;
        host.listener().began(tables.size());
        return new Round<>(tables, work).run();
    }

    /** More work after {@link #run}, which is not begun if that was interrupted. */
    public <T> Map<PipelineTable, T> runNext(
            List<PipelineTable> tables, Function<PipelineTable, Work<T>> work) {
        ExplainedException failure = interruption;
        if (failure == null && !tables.isEmpty()) {
            return run(tables, work);
        }
        return tables.stream()
                .collect(
                        Collectors.toMap(
                                table -> table, table -> work.apply(table).end(failure, false)));
    }

    private boolean isRefused(PipelineTable table) {
        Budget budget = budgets.get(table.options().tenant());
        return budget != null && budget.hasRefused(table.options().account());
    }

    private void renewBudget(String tenant, List<PipelineTable> tables) {
        RequestLimits limits = RequestLimits.ofTenant(tables);
        budgets.put(
                tenant,
                new Budget(
                        limits.concurrent(),
                        limits.millisBetweenRequests(),
                        tables.size(),
                        budgets.get(tenant)));
    }

    private final class Round<T> {
        private final List<PipelineTable> waiting;
        private final Function<PipelineTable, Work<T>> work;
        private final Map<PipelineTable, Thread> running = new HashMap<>();
        private final BlockingQueue<PipelineTable> ended = new LinkedBlockingQueue<>();
        private final Map<PipelineTable, T> results = new ConcurrentHashMap<>();
        private final long mostAtOnce;

        Round(List<PipelineTable> tables, Function<PipelineTable, Work<T>> work) {
            this.waiting = new ArrayList<>(tables);
            this.work = work;
            tables.stream()
                    .collect(Collectors.groupingBy(table -> table.options().tenant()))
                    .forEach(SideBySide.this::renewBudget);
            int parallelism =
                    tables.stream()
                            .mapToInt(table -> table.options().count("scan.parallelism").orElse(1))
                            .max()
                            .orElse(1);
            this.mostAtOnce =
                    tables.size() == 1
                            ? 1
                            : Math.max(
                                    1,
                                    Math.min(
                                            host.jobs().jobsAtOnce(parallelism),
                                            Runtime.getRuntime().maxMemory() / HEAP_PER_REPORT));
        }

        Map<PipelineTable, T> run() {
            try {
                while (!waiting.isEmpty() || !running.isEmpty()) {
                    List.copyOf(waiting).stream()
                            .filter(this::hasItsLists)
                            .filter(this::hasRoomFor)
                            .forEach(this::start);
                    running.remove(ended.take());
                }
            } catch (InterruptedException e) {
                interruption = Failures.explain(e);
                running.values().forEach(Thread::interrupt);
                running.values().forEach(this::awaitEnd);
                waiting.forEach(
                        table ->
                                results.put(
                                        table, work.apply(table).end(Failures.explain(e), false)));
            }
            return results;
        }

        /** One more than the budget, so that a report is ready when another's request ends. */
        private boolean hasRoomFor(PipelineTable table) {
            Budget budget = budgetOf(table);
            return running.size() < mostAtOnce
                    && running.keySet().stream().filter(other -> budgetOf(other) == budget).count()
                            <= budget.concurrent;
        }

        private boolean hasItsLists(PipelineTable table) {
            return table.runsAfter().stream()
                    .noneMatch(list -> waiting.contains(list) || running.containsKey(list));
        }

        private void start(PipelineTable table) {
            Budget.Share share = budgetOf(table).join(table.name(), table.options().account());
            Thread thread =
                    new Thread(
                            () -> {
                                try {
                                    attempt(table, share);
                                } finally {
                                    ended.add(table);
                                }
                            },
                            "table " + table.name());
            waiting.remove(table);
            running.put(table, thread);
            thread.start();
        }

        private void attempt(PipelineTable table, Budget.Share share) {
            Work<T> own = work.apply(table);
            Throwable thrown = null;
            try {
                share.requireWorthTrying();
                host.listener().started(table.name());
                own.run(share);
            } catch (RuntimeException | Error e) {
                LoggerFactory.getLogger(SideBySide.class).debug("{} failed.", table.name(), e);
                thrown = e;
            }
            share.end(
                    thrown == null
                            ? null
                            : Failures.find(thrown, WorkdayException.class).orElse(null));
            ExplainedException failure =
                    thrown == null ? null : Remedies.explain(thrown, table::fullRefreshAdvice);
            results.put(table, own.end(failure, !share.wasNotTried()));
            host.listener().ended(table.name(), failure);
        }

        private void awaitEnd(Thread thread) {
            try {
                thread.join();
            } catch (InterruptedException again) {
                awaitEnd(thread);
            }
        }

        private Budget budgetOf(PipelineTable table) {
            return requireNonNull(budgets.get(table.options().tenant()));
        }
    }
}
