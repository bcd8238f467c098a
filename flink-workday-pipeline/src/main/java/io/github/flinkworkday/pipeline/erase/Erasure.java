package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.ErasedRows;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.Person;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.ErasedPeople;
import io.github.flinkworkday.pipeline.state.Erasures;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredHashing;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;

import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;

/**
 * Erases people from the tables of a file. No message may show the values that name them.
 *
 * <ol>
 *   <li>Every table is looked at, and whatever is to be refused is refused, before any is changed.
 *   <li>A table loses the rows and remembers the hashes in one commit. Then its copies lose theirs.
 *   <li>Each destination takes the bytes off the disk, also where no row was left to delete.
 * </ol>
 *
 * <p>So the same command mends a failure at any point.
 */
@Internal
public final class Erasure {
    /** Finds the tables that loads fill from a table of a destination, at any remove. */
    @Internal
    public interface Downstream {
        List<TableName> of(Destination destination, TableName table);
    }

    /**
     * @param trackedChanges with those that don't say whose they are, which go too
     */
    @Internal
    public record Count(String table, List<String> columns, long rows, long trackedChanges) {}

    /**
     * @param outOfReach a sentence for each place that may still name the people
     */
    @Internal
    public record Report(List<Count> counts, List<String> outOfReach) {
        /** The tables that were filled from an erased one, and have none of the columns. */
        public List<String> unsearched() {
            List<String> searched =
                    counts.stream()
                            .filter(count -> !count.columns.isEmpty())
                            .map(Count::table)
                            .toList();
            return counts.stream()
                    .map(Count::table)
                    .filter(table -> !searched.contains(table))
                    .distinct()
                    .toList();
        }
    }

    /**
     * @param owner the file's table that this one is, or has its values from
     */
    private record Target(
            Copies owner, TableName name, Map<String, LogicalType> columns, Person person) {
        Destination destination() {
            return owner.table().destination();
        }

        boolean isOfTheFile() {
            return name.equals(owner.table().tableName());
        }
    }

    private final List<String> columns;
    private final List<String> values;
    private final Downstream downstream;
    private final Clock clock;

    /** A row is a person's if any of these columns has any of these values. */
    public Erasure(List<String> columns, List<String> values, Downstream downstream, Clock clock) {
        this.columns = columns.stream().map(String::strip).toList();
        this.values = values.stream().map(String::strip).toList();
        this.downstream = downstream;
        this.clock = clock;
        if (this.values.isEmpty()
                || !this.values.stream().allMatch(value -> value.matches("[^\\x00\\p{Cs}]+"))) {
            throw ExplainedException.wrongInput("A --value is empty, or is not valid text.");
        }
    }

    /** Says what {@link #erase} would do, and changes nothing. */
    public Report count(List<PipelineTable> tables) {
        List<String> left = new ArrayList<>();
        List<Count> counts = targetsAmong(tables, left).stream().map(this::count).toList();
        return new Report(counts, left);
    }

    public Report erase(List<PipelineTable> tables) {
        List<String> left = new ArrayList<>();
        List<Target> targets = targetsAmong(tables, left);
        targets.forEach(this::count);
        List<Count> counts = new ArrayList<>();
        Map<Destination, Set<TableName>> toWipe = new LinkedHashMap<>();
        try {
            list(targets, tables);
            for (Target target : targets) {
                counts.add(erase(target));
                toWipe.computeIfAbsent(target.destination(), place -> new LinkedHashSet<>())
                        .addAll(target.isOfTheFile() ? target.owner.all() : List.of(target.name));
            }
            toWipe.forEach(
                    (destination, names) -> left.addAll(destination.eraser(clock).wipe(names)));
        } catch (RuntimeException e) {
            ExplainedException failure = Failures.explain(e);
            throw new ExplainedException(
                    failure.status(),
                    failure.getMessage()
                            + " The erasure is not complete until the same command has succeeded.",
                    e);
        }
        return new Report(counts, left.stream().distinct().toList());
    }

    private Count count(Target target) {
        return countOf(
                target, target.destination().eraser(clock).count(target.name, target.person));
    }

    private Count erase(Target target) {
        Eraser eraser = target.destination().eraser(clock);
        if (!target.isOfTheFile()) {
            return countOf(
                    target, eraser.erase(target.name, target.person, UnaryOperator.identity()));
        }
        ErasedRows rows =
                eraser.erase(target.name, target.person, stored -> remembering(target, stored));
        target.owner.unlistRejects();
        return countOf(target, rows);
    }

    private static Count countOf(Target target, ErasedRows rows) {
        return new Count(
                target.name.toString(), target.person.columns, rows.stored, rows.trackedChanges);
    }

    private Map<String, String> remembering(Target target, Map<String, String> properties) {
        Erasures erasures = new Erasures(target.owner.table(), properties);
        for (String column : target.columns.keySet()) {
            erasures = erasures.plus(column, List.of(hashesFor(target, column)));
        }
        return Coverage.withAnonymousRejects(erasures.properties(), values);
    }

    private String hashesFor(Target target, String column) {
        List<String> fitting =
                new Person(List.of(), values).valuesFor(requireNonNull(target.columns.get(column)));
        return new Erasures(target.owner.table(), Map.of()).encode(fitting);
    }

    /** For the tables that are yet to be made. */
    private void list(List<Target> targets, List<PipelineTable> tables) {
        Set<List<String>> entries = new LinkedHashSet<>();
        for (Target target : targets.stream().filter(Target::isOfTheFile).toList()) {
            StoredState state = StoredState.of(target.name.toString(), target.owner.state());
            target.columns
                    .keySet()
                    .forEach(
                            column ->
                                    entries.add(
                                            List.of(
                                                    fieldOf(state, column),
                                                    hashesFor(target, column))));
        }
        entries.forEach(entry -> ErasedPeople.add(tables, entry.get(0), entry.get(1)));
    }

    private List<Target> targetsAmong(List<PipelineTable> tables, List<String> left) {
        List<Target> targets = new ArrayList<>();
        Set<String> known = new TreeSet<>();
        for (PipelineTable table : tables) {
            StoredState state =
                    StoredState.of(table.name(), table.destination().state(table.tableName()));
            known.addAll(state.table().loadedColumns().keySet());
            Map<String, LogicalType> found = columnsOf(state, columns);
            if (state.exists() && !state.isLoadedByPipeline()) {
                left.add(
                        table.name()
                                + ", which no run has loaded yet. Erase again after its first run.");
            } else if (!found.isEmpty()) {
                targets.addAll(targetsOf(table, state, found));
            }
        }
        requireEachColumn(targets, known);
        left.add("Other columns that name the person, such as a manager's id or free text.");
        left.add(
                "Backups, savepoints and checkpoints, exports, the output of earlier commands, and tables that other tools have filled.");
        Set<List<Object>> seen = new HashSet<>();
        return targets.stream()
                .filter(
                        target ->
                                seen.add(
                                        List.of(
                                                target.destination(),
                                                target.name,
                                                target.person.columns)))
                .toList();
    }

    private List<Target> targetsOf(
            PipelineTable table, StoredState state, Map<String, LogicalType> found) {
        UnaryOperator<String> hashing = hashingOf(table, state);
        // A column may be hashed, here or only in the tables downstream.
        List<String> forms = Stream.concat(values.stream(), values.stream().map(hashing)).toList();
        Copies copies = new Copies(table, state.table());
        List<Target> targets = new ArrayList<>();
        targets.add(
                new Target(
                        copies,
                        table.tableName(),
                        found,
                        new Person(List.copyOf(found.keySet()), forms)));

        Set<TableName> others = new LinkedHashSet<>(copies.ofRows());
        for (TableName source :
                Stream.concat(Stream.of(table.tableName()), others.stream()).toList()) {
            others.addAll(downstream.of(table.destination(), source));
        }
        List<String> names = Stream.concat(columns.stream(), found.keySet().stream()).toList();
        for (TableName other : others) {
            Map<String, LogicalType> own =
                    columnsOf(
                            StoredState.of(other.toString(), table.destination().state(other)),
                            names);
            targets.add(
                    new Target(copies, other, own, new Person(List.copyOf(own.keySet()), forms)));
        }
        return targets;
    }

    private static UnaryOperator<String> hashingOf(PipelineTable table, StoredState state) {
        try {
            new Safeguards(table, state).requireOwnTable();
            new Erasures(table, state.table().properties()).byColumn();
            Specification source = table.options().specification();
            String fingerprint =
                    source.hashFingerprint()
                            .orElseThrow(
                                    () ->
                                            ExplainedException.wrongInput(
                                                    "erase needs hash-secret, under which the table remembers whom not to load again. Nothing was changed. Set it for the connection, as in hash-secret: ${env:HASH_SECRET}, and keep it for good."));
            if (!new StoredHashing(state.table().properties()).isUnder(fingerprint)) {
                throw ExplainedException.needsAPerson(
                        "The stored hashes are of another hash-secret, so the person's rows can't be found. Nothing was changed. Put that hash-secret back.");
            }
            return source.hashing();
        } catch (RuntimeException e) {
            throw Remedies.explain(e, table::fullRefreshAdvice).at(table.name());
        }
    }

    /**
     * The columns that one of the names means, in any letter case, by their own name or their
     * field's.
     */
    private static Map<String, LogicalType> columnsOf(StoredState state, List<String> names) {
        Map<String, LogicalType> found = new LinkedHashMap<>(state.table().loadedColumns());
        found.keySet()
                .removeIf(
                        column ->
                                !isAmong(column, names) && !isAmong(fieldOf(state, column), names));
        return found;
    }

    private static String fieldOf(StoredState state, String column) {
        return state.properties().fields().getOrDefault(column, column);
    }

    private static boolean isAmong(String name, Collection<String> names) {
        return names.stream().anyMatch(name::equalsIgnoreCase);
    }

    /** A misspelt column would leave the person where they are. */
    private void requireEachColumn(List<Target> targets, Set<String> known) {
        List<String> found = new ArrayList<>();
        for (Target target : targets) {
            StoredState owner = StoredState.of(target.name.toString(), target.owner.state());
            found.addAll(target.person.columns);
            target.person.columns.forEach(column -> found.add(fieldOf(owner, column)));
        }
        for (int i = 0; i < columns.size(); i++) {
            if (!isAmong(columns.get(i), found)) {
                // The name is not repeated, since it may be a value after the wrong flag.
                throw ExplainedException.wrongInput(
                        "No loaded table of the file has %s. Nothing was changed.%s"
                                .formatted(
                                        columns.size() == 1
                                                ? "that column"
                                                : "the column of --column number " + (i + 1),
                                        Wording.hint(columns.get(i), known)));
            }
        }
    }
}
