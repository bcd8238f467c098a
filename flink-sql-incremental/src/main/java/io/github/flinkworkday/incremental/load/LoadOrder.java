package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.TableName;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** Puts loads after those that fill the tables they read. */
final class LoadOrder {
    private LoadOrder() {}

    /** {@code reads} has, for each load, the loads whose tables it reads. Refuses a cycle. */
    static List<TableName> of(Map<TableName, Set<TableName>> reads) {
        Set<TableName> ordered = new LinkedHashSet<>();
        reads.keySet().forEach(load -> visit(load, reads, new ArrayList<>(), ordered));
        return List.copyOf(ordered);
    }

    private static void visit(
            TableName load,
            Map<TableName, Set<TableName>> reads,
            List<TableName> path,
            Set<TableName> ordered) {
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
            reads.getOrDefault(load, Set.of())
                    .forEach(before -> visit(before, reads, path, ordered));
            path.remove(load);
            ordered.add(load);
        }
    }
}
