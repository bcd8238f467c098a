package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.OptionReader;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * The loads that a person selects: a schema, a table, {@code +t} with its sources, {@code t+} with
 * its readers, or several of those.
 */
@Internal
public final class Selection {
    private static final Pattern TERM = Pattern.compile("(?s)\\A(\\+?)\\s*(.*?)\\s*(\\+?)\\z");

    private final LoadGraph graph;

    public Selection(LoadGraph graph) {
        this.graph = graph;
    }

    /** In the order in which they must run. */
    public List<TableName> of(String text) {
        List<String> terms = OptionReader.list(text);
        if (terms.isEmpty()) {
            throw invalid("The selection is empty. Leave it out to run every load.");
        }
        Set<TableName> selected = new HashSet<>();
        for (String term : terms) {
            Set<TableName> loads = ofTerm(term);
            if (loads.isEmpty()) {
                throw invalid(
                        "'%s' selects no load. Name a schema or a table; +table adds its sources, and table+ its readers. %s",
                        term, graph.listed());
            }
            selected.addAll(loads);
        }
        return graph.inOrder().stream().filter(selected::contains).collect(Collectors.toList());
    }

    private Set<TableName> ofTerm(String term) {
        MatchResult parts = TERM.matcher(term).results().findFirst().orElseThrow();
        Set<TableName> loads = new HashSet<>();
        for (TableName relation : named(parts.group(2))) {
            Optional<TableName> load = graph.loadOf(relation);
            load.ifPresent(loads::add);
            if (!parts.group(1).isEmpty() && load.isPresent()) {
                loads.addAll(reachable(load.get(), graph::sourcesOf));
            }
            if (!parts.group(3).isEmpty()) {
                loads.addAll(reachable(relation, graph::readersOf));
            }
        }
        return loads;
    }

    /** A table that no load fills, such as a pipeline's, can be named for its readers. */
    private List<TableName> named(String text) {
        if (text.isEmpty()) {
            return List.of();
        }
        Set<TableName> known = new LinkedHashSet<>(graph.tables());
        graph.tables().forEach(load -> known.addAll(graph.readBy(load)));
        List<String> parts = Identifiers.split(text, '.');
        if (parts.size() > 1 && !text.endsWith(".*")) {
            return List.of(TableName.parse(text, ""));
        }
        String name = parts.get(0);
        List<TableName> inSchema =
                known.stream()
                        .filter(table -> graph.isSame(table, TableName.of(name, table.name())))
                        .collect(Collectors.toList());
        Optional<TableName> table = parts.size() == 1 ? graph.named(name, known) : Optional.empty();
        if (table.isPresent() && !inSchema.isEmpty()) {
            throw invalid(
                    "'%s' is both a schema and a table. Write %1$s.* or %2$s.", name, table.get());
        }
        return table.map(List::of).orElse(inSchema);
    }

    private static Set<TableName> reachable(
            TableName start, Function<TableName, List<TableName>> neighbours) {
        Set<TableName> found = new HashSet<>();
        Deque<TableName> open = new ArrayDeque<>(List.of(start));
        while (!open.isEmpty()) {
            neighbours.apply(open.pop()).stream().filter(found::add).forEach(open::push);
        }
        return found;
    }
}
