package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** The loads of a warehouse, and what each of them reads. */
@Internal
public final class LoadGraph {
    private final Session session;
    private final Sources sources;

    /**
     * One that this release cannot read, as from a newer one, is empty: running it says why, and
     * the others are not held up.
     */
    private final Map<TableName, Optional<LoadDefinition>> loads = new LinkedHashMap<>();

    private final Map<TableName, Set<TableName>> reads = new HashMap<>();

    public LoadGraph(Session session, Sources sources) {
        this.session = session;
        this.sources = sources;
        for (String schema : session.tables().schemas()) {
            session.tables().records(schema).forEach(this::add);
            session.tables()
                    .withUnreadableRecords(schema)
                    .forEach(table -> loads.put(table, Optional.empty()));
        }
    }

    private void add(TableName table, TableRecord record) {
        if (record.hasLoad()) {
            loads.put(table, unlessInvalid(() -> LoadDefinition.of(table, record).orElseThrow()));
        }
    }

    /** Refuses a definition that would close a cycle. */
    public void checkOrderWith(LoadDefinition changed) {
        loads.put(changed.table, Optional.of(changed));
        inOrder();
    }

    /** Refuses a load with a view that can't be resolved, which would seem to read nothing. */
    public void requireKnownSources() {
        loads.values().forEach(load -> load.ifPresent(sources::readBy));
    }

    public Set<TableName> tables() {
        return loads.keySet();
    }

    /** Every load, after those whose tables it reads. Refuses a cycle. */
    public List<TableName> inOrder() {
        Set<TableName> ordered = new LinkedHashSet<>();
        tables().forEach(load -> visit(load, new ArrayList<>(), ordered));
        return List.copyOf(ordered);
    }

    /** The tables and views that a load reads, directly or through views. */
    Set<TableName> readBy(TableName load) {
        return reads.computeIfAbsent(
                load,
                table ->
                        definitionOf(table)
                                .flatMap(known -> unlessInvalid(() -> sources.readBy(known)))
                                .orElse(Set.of()));
    }

    /** The loads that fill those. */
    public List<TableName> sourcesOf(TableName load) {
        return readBy(load).stream()
                .flatMap(relation -> loadOf(relation).stream())
                .collect(Collectors.toList());
    }

    public List<TableName> readersOf(TableName relation) {
        return tables().stream()
                .filter(load -> readBy(load).stream().anyMatch(read -> isSame(read, relation)))
                .collect(Collectors.toList());
    }

    /** The load that fills a table, as it is spelled here. */
    public Optional<TableName> loadOf(TableName table) {
        return tables().stream().filter(load -> isSame(load, table)).findFirst();
    }

    public Optional<LoadDefinition> definitionOf(TableName load) {
        return loads.getOrDefault(load, Optional.empty());
    }

    /** The only one of these tables that has a name, in whatever schema. */
    public Optional<TableName> named(String name, Collection<TableName> candidates) {
        Map<String, TableName> alike = new TreeMap<>();
        candidates.stream()
                .filter(table -> isSame(table, table.sibling(name)))
                .forEach(table -> alike.put(identity(table), table));
        if (alike.size() > 1) {
            throw invalid(
                    "'%s' could be %s. Name it with its schema.",
                    name,
                    alike.values().stream().map(TableName::toString).collect(joining(" or ")));
        }
        return alike.values().stream().findFirst();
    }

    /** For a message about a name that is none of them. */
    public String listed() {
        return loads.isEmpty()
                ? "No load is defined yet."
                : tables().stream()
                        .map(TableName::toString)
                        .collect(joining(", ", "The loads are: ", "."));
    }

    boolean isSame(TableName one, TableName other) {
        return identity(one).equals(identity(other));
    }

    private String identity(TableName table) {
        return session.dialect().fold(session.sql(table));
    }

    private void visit(TableName load, List<TableName> path, Set<TableName> ordered) {
        if (path.contains(load)) {
            throw invalid(
                    "These loads form a cycle: %s reads %s. Change what one of them reads.",
                    path.subList(path.indexOf(load), path.size()).stream()
                            .map(TableName::toString)
                            .collect(joining(" reads ")),
                    load);
        }
        if (!ordered.contains(load)) {
            path.add(load);
            sourcesOf(load).forEach(before -> visit(before, path, ordered));
            path.remove(load);
            ordered.add(load);
        }
    }

    private static <T> Optional<T> unlessInvalid(Supplier<T> reading) {
        try {
            return Optional.of(reading.get());
        } catch (IncrementalLoadException e) {
            if (e.getKind() != IncrementalLoadException.Kind.INVALID) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
