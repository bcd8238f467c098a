package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** Whether the views of changes that a load reads still hold all that it has not seen. */
final class TrackedSources {
    /** Before a table's name: the time of its last commit when the last load began. */
    private static final String READ_THROUGH = "changes-read.";

    private final Run run;
    private final Map<TableName, Instant> seenThrough = new LinkedHashMap<>();

    /** Notes in the run's properties how far it is about to read. */
    TrackedSources(Run run) {
        this.run = run;
        Map<String, String> before = Map.copyOf(run.properties);
        run.properties.keySet().removeIf(name -> name.startsWith(READ_THROUGH));
        for (Increment increment : run.increments) {
            for (TableName relation : run.sources.readThrough(List.of(increment.feed.changes))) {
                ChangeTracking.behind(run.session, relation)
                        .ifPresent(table -> note(table, increment, before));
            }
        }
    }

    private void note(StoredTable table, Increment increment, Map<String, String> before) {
        String property = READ_THROUGH + table.name();
        run.properties.putIfAbsent(
                property, table.record().lastCommitTime().orElseThrow().toString());
        if (increment.low != null) {
            Instant seen = seenThrough(increment, before.get(property));
            seenThrough.merge(table.name(), seen, BinaryOperator.minBy(Comparator.naturalOrder()));
        }
    }

    /** A mark stands still while nothing changes, so its age counts only if a person has set it. */
    private Instant seenThrough(Increment increment, @Nullable String noted) {
        boolean byHand =
                run.target
                        .marks()
                        .entry(increment.feed.dataflow)
                        .filter(LogEntry::isOfALoad)
                        .isEmpty();
        if (byHand && increment.low instanceof Instant) {
            return (Instant) increment.low;
        }
        return noted == null ? Instant.MIN : Instant.parse(noted);
    }

    /** For a load that can't make up for the changes that it has missed. */
    void refuseGaps() {
        for (TableName table : withGaps()) {
            throw IncrementalLoadException.invalid(
                    "The tracked changes of %s begin at %s, so %s would miss those since its last load. Nothing was changed. Run a full refresh, or go on without them by inserting that time as a mark into %s.",
                    table,
                    ChangeTracking.horizonOf(run.session.tables().record(table))
                            .map(Instant::toString)
                            .orElse("its next load"),
                    run.load.table,
                    run.load.table.log());
        }
    }

    /** The tables that, by now, lack old rows which the load has not seen. */
    List<TableName> withGaps() {
        return seenThrough.entrySet().stream()
                .filter(
                        seen ->
                                ChangeTracking.horizonOf(run.session.tables().record(seen.getKey()))
                                        .map(seen.getValue()::isBefore)
                                        .orElse(true))
                .map(Map.Entry::getKey)
                .collect(Collectors.toList());
    }
}
