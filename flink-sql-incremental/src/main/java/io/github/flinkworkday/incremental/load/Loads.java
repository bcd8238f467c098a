package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.commit.TableLoad;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogView;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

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
        this.sources = new Sources(catalogName, catalog);
        this.jobs = new Jobs(catalogName, catalog, config, classLoader);
    }

    public LoadResult run(TableName table, boolean fullRefresh) {
        try (TableLoad target = TableLoad.begin(session.warehouse(), table, Clock.systemUTC())) {
            TableRecord record = target.session().tables().record(table);
            LoadDefinition load = LoadDefinition.of(table, record).orElseThrow(() -> noLoad(table));
            if (!fullRefresh) {
                warnIfEmptied(load, target);
                SourceOffsets.warnOfLookbacks(load, sources);
            }
            Run run = new Run(load, target, sources, jobs, fullRefresh);
            CommitResult commit =
                    load.isPit()
                            ? new PitLoad(run).load()
                            : record.isExternal()
                                    ? RowLoad.intoConnector(run)
                                    : RowLoad.intoWarehouse(run);
            LoadResult result = new LoadResult(table, load.dataflows(), commit);
            LOG.info("Loaded {}", result);
            return result;
        }
    }

    private static void warnIfEmptied(LoadDefinition load, TableLoad target) {
        boolean hasMark =
                load.dataflows().stream().anyMatch(flow -> target.marks().of(flow) != null);
        if (hasMark && target.table().filter(target.session().tables()::wasEmptied).isPresent()) {
            LOG.warn(
                    "{} was emptied since its last load, which this one goes on from, so the earlier rows stay missing. To load them again, reset its log with TRUNCATE TABLE {} and run the load{}.",
                    load.table,
                    load.table.log(),
                    load.key.isEmpty() ? " as a full refresh" : "");
        }
    }

    /**
     * Runs every load after those it reads. A failure holds up only the loads that depend on it.
     */
    public List<LoadResult> runAll(boolean fullRefresh) {
        Map<TableName, Set<TableName>> reads = dependencies(all());
        if (jobs.allowsOneJob() && reads.size() > 1) {
            throw Jobs.oneJobOnly("Flink cannot run these " + reads.size() + " loads");
        }
        List<LoadResult> results = new ArrayList<>();
        List<IncrementalLoadException> failures = new ArrayList<>();
        Set<TableName> notLoaded = new LinkedHashSet<>();
        for (TableName table : LoadOrder.of(reads)) {
            if (Thread.currentThread().isInterrupted()
                    || !Collections.disjoint(reads.getOrDefault(table, Set.of()), notLoaded)) {
                notLoaded.add(table);
                continue;
            }
            try {
                results.add(run(table, fullRefresh));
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
        List<TableName> alike =
                all().keySet().stream()
                        .filter(load -> identity(load).equals(identity(load.sibling(table.name()))))
                        .collect(Collectors.toList());
        if (alike.size() > 1) {
            throw invalid(
                    "'%s' could be %s. Name it with its schema.",
                    text, alike.stream().map(TableName::toString).collect(joining(" or ")));
        }
        return alike.isEmpty() ? table : alike.get(0);
    }

    /** Creates and alters the tables of loads. */
    public LoadTables tables() {
        return new LoadTables(this, sources, jobs);
    }

    /** Refuses a definition that would close a cycle. */
    void checkOrder(LoadDefinition changed) {
        Map<TableName, Optional<LoadDefinition>> loads = all();
        loads.put(changed.table, Optional.of(changed));
        LoadOrder.of(dependencies(loads));
    }

    /**
     * Every load. One that this release cannot read, as from a newer one, is empty: running it says
     * why, and the others are not held up.
     */
    private Map<TableName, Optional<LoadDefinition>> all() {
        Map<TableName, Optional<LoadDefinition>> loads = new LinkedHashMap<>();
        for (String schema : session.tables().schemas()) {
            session.tables()
                    .records(schema)
                    .forEach(
                            (table, record) -> {
                                if (!record.section(TableRecord.Section.LOAD).isEmpty()) {
                                    loads.put(
                                            table,
                                            unlessInvalid(
                                                    () ->
                                                            LoadDefinition.of(table, record)
                                                                    .orElseThrow()));
                                }
                            });
            session.tables()
                    .withUnreadableRecords(schema)
                    .forEach(table -> loads.put(table, Optional.empty()));
        }
        return loads;
    }

    private Map<TableName, Set<TableName>> dependencies(
            Map<TableName, Optional<LoadDefinition>> loads) {
        Map<String, TableName> targets = new HashMap<>();
        loads.keySet().forEach(table -> targets.put(identity(table), table));
        Map<TableName, Set<TableName>> reads = new LinkedHashMap<>();
        loads.forEach(
                (target, load) ->
                        reads.put(
                                target,
                                load
                                        .flatMap(
                                                known -> unlessInvalid(() -> sources.readBy(known)))
                                        .orElse(Set.of())
                                        .stream()
                                        .map(table -> targets.get(identity(table)))
                                        .filter(Objects::nonNull)
                                        .collect(Collectors.toCollection(LinkedHashSet::new))));
        return reads;
    }

    private static <T> Optional<T> unlessInvalid(Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (IncrementalLoadException e) {
            if (e.getKind() != Kind.INVALID) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private String identity(TableName table) {
        return session.dialect().fold(session.sql(table));
    }

    private IncrementalLoadException noLoad(TableName table) {
        Optional<CatalogBaseTable> found = sources.find(table);
        if (found.isEmpty()) {
            Set<TableName> loads = all().keySet();
            return invalid(
                    "There is no table %s. %s",
                    table,
                    loads.isEmpty()
                            ? "No load is defined yet."
                            : "The loads are: "
                                    + loads.stream().map(TableName::toString).collect(joining(", "))
                                    + ".");
        } else if (found.get() instanceof CatalogView) {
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
                failures.stream().map(failure -> failure.getMessage() + "\n").collect(joining())
                        + "Loaded "
                        + loaded
                        + " of "
                        + (loaded + notLoaded.size())
                        + " tables. Not loaded: "
                        + notLoaded.stream().map(TableName::toString).collect(joining(", "))
                        + ".";
        return new IncrementalLoadException(
                worst.map(IncrementalLoadException::getKind).orElse(Kind.FAILED),
                message,
                worst.orElse(null));
    }
}
