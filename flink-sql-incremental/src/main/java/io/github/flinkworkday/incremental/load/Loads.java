package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.analysis.LoadAnalysis;
import io.github.flinkworkday.incremental.analysis.LoadGraph;
import io.github.flinkworkday.incremental.analysis.Selection;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Catalog;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** Runs the loads that a catalog defines. For one call, from one thread. */
@Internal
public final class Loads {
    private static final Logger LOG = LoggerFactory.getLogger(Loads.class);

    private final Session session;
    private final Sources sources;
    private final Jobs jobs;

    /** {@code catalog} shows the session's warehouse; the jobs run with {@code config}. */
    public Loads(
            Session session,
            String catalogName,
            Catalog catalog,
            Configuration config,
            ClassLoader classLoader) {
        this.session = session;
        this.sources = new Sources(session, catalogName, catalog, classLoader);
        this.jobs = new Jobs(catalogName, catalog, config, classLoader);
    }

    public LoadResult run(TableName table, boolean fullRefresh) {
        return run(table, fullRefresh, null);
    }

    /**
     * Runs loads, each after those it reads. A failure holds up only the loads that depend on it.
     * All histories date their versions alike, so that no PIT shows some before and others after.
     *
     * @param selection null for all
     */
    public List<LoadResult> runAll(@Nullable String selection, boolean fullRefresh) {
        LoadGraph graph = new LoadGraph(session, sources);
        List<TableName> tables =
                selection == null ? graph.inOrder() : new Selection(graph).of(selection);
        if (jobs.allowsOneJob() && tables.size() > 1) {
            throw Jobs.oneJobOnly("Flink cannot run these " + tables.size() + " loads");
        }
        Instant versionTime = Instant.now().truncatedTo(ChronoUnit.MICROS);
        List<LoadResult> results = new ArrayList<>();
        List<IncrementalLoadException> failures = new ArrayList<>();
        Set<TableName> notLoaded = new LinkedHashSet<>();
        for (TableName table : tables) {
            if (Thread.currentThread().isInterrupted()
                    || !Collections.disjoint(graph.sourcesOf(table), notLoaded)) {
                notLoaded.add(table);
                continue;
            }
            try {
                results.add(run(table, fullRefresh, versionTime));
            } catch (IncrementalLoadException e) {
                failures.add(e);
                notLoaded.add(table);
            }
        }
        if (!notLoaded.isEmpty()) {
            throw summary(failures, notLoaded, results.size());
        }
        return results;
    }

    /** Compares a table with one full evaluation of its load, and changes nothing. */
    public LoadComparison verify(TableName table) {
        return withLock(table, TableRunner::verify);
    }

    /** Says how the load finds the changes of each table under it, and changes nothing. */
    public List<Explanation> explain(TableName table) {
        LoadDefinition load =
                LoadDefinition.of(table, session.tables().record(table))
                        .orElseThrow(() -> noLoad(table));
        return Explanation.of(load, LoadAnalysis.ofExisting(load, session, sources, jobs));
    }

    /**
     * The table that a person means. A name without a schema is in the current one if that is known
     * and has it, and else must be that of exactly one load.
     */
    public TableName resolve(String text, @Nullable String currentSchema, String defaultSchema) {
        TableName table =
                TableName.parse(text, currentSchema == null ? defaultSchema : currentSchema);
        if (Identifiers.split(text, '.').size() > 1
                || (currentSchema != null && sources.find(table).isPresent())) {
            return table;
        }
        LoadGraph graph = new LoadGraph(session, sources);
        return graph.named(table.name(), graph.tables()).orElse(table);
    }

    /** Creates and alters the tables of loads. */
    public LoadTables tables() {
        return new LoadTables(session, sources, jobs);
    }

    /** What is kept with a view's definition, beside its query. */
    public Map<String, String> entriesFor(TableName view, String query) {
        return sources.entriesFor(view, query);
    }

    /** Looks after the loads that a change of a table or view concerns. */
    public Readers readers() {
        return new Readers(session, sources, jobs);
    }

    private LoadResult run(TableName table, boolean fullRefresh, @Nullable Instant versionTime) {
        LoadResult result =
                withLock(
                        table,
                        runner -> {
                            runner.dateVersionsAt(versionTime);
                            return fullRefresh ? runner.fullRefresh() : runner.run();
                        });
        LOG.info("Loaded {} ({})", result, result.way());
        return result;
    }

    private <T> T withLock(TableName table, Function<TableRunner, T> work) {
        try (WarehouseWriter target =
                new WarehouseDestination(session.warehouse()).open(table, Clock.systemUTC())) {
            TableRecord record = target.session().tables().record(table);
            LoadDefinition load = LoadDefinition.of(table, record).orElseThrow(() -> noLoad(table));
            return work.apply(new TableRunner(load, target, record, sources, jobs));
        }
    }

    private IncrementalLoadException noLoad(TableName table) {
        if (sources.find(table).isEmpty()) {
            return invalid(
                    "There is no table %s. %s", table, new LoadGraph(session, sources).listed());
        } else if (sources.queryOf(table).isPresent()) {
            return invalid(
                    "%s is a view, and a view cannot be a load's target. Load a table from it.",
                    table);
        }
        return invalid(
                "%s has no load. Give it one with ALTER TABLE ... SET ('load.kind' = ...).", table);
    }

    private static IncrementalLoadException summary(
            List<IncrementalLoadException> failures, Set<TableName> notLoaded, int loaded) {
        Optional<IncrementalLoadException> worst =
                failures.stream()
                        .min(Comparator.comparing(failure -> failure.getKind().isTransient()));
        String message =
                String.format(
                        "%sLoaded %s of %s tables. Not loaded: %s.",
                        failures.stream()
                                .map(failure -> failure.getMessage() + "\n")
                                .collect(joining()),
                        loaded,
                        loaded + notLoaded.size(),
                        notLoaded.stream().map(TableName::toString).collect(joining(", ")));
        return new IncrementalLoadException(
                worst.map(IncrementalLoadException::getKind)
                        .orElse(IncrementalLoadException.Kind.FAILED),
                message,
                worst.orElse(null));
    }
}
