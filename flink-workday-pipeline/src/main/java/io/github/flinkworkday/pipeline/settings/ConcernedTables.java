package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;

import org.apache.flink.annotation.Internal;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Leaves out the tables for which a range or a choice of partitions means nothing. */
@Internal
public final class ConcernedTables {
    private ConcernedTables() {}

    /**
     * @param notices hears of each table that is left out
     */
    public static List<PipelineTable> among(
            List<PipelineTable> tables, Period period, Consumer<String> notices) {
        Set<String> columns = period.partitions().keySet();
        if (!columns.isEmpty()) {
            List<String> known =
                    tables.stream()
                            .flatMap(table -> table.options().partitionColumns().stream())
                            .distinct()
                            .toList();
            String ifNone =
                    "No table is partitioned by %s.%s"
                            .formatted(
                                    String.join(" and ", columns),
                                    Wording.hint(columns.iterator().next(), known));
            return only(
                    tables,
                    table -> isPartitionedBy(table, columns),
                    "it has no such partitions",
                    ifNone,
                    notices);
        } else if (period.isBounded()) {
            String ifNone =
                    "--from and --to are for incremental reports. A snapshot is always read whole, and partitions are chosen with --partition.";
            return only(
                    tables,
                    PipelineTable::isIncremental,
                    "a snapshot has no range",
                    ifNone,
                    notices);
        }
        return tables;
    }

    private static boolean isPartitionedBy(PipelineTable table, Set<String> columns) {
        Set<String> own = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        own.addAll(table.options().partitionColumns());
        return own.containsAll(columns);
    }

    private static List<PipelineTable> only(
            List<PipelineTable> tables,
            Predicate<PipelineTable> concerned,
            String reason,
            String ifNone,
            Consumer<String> notices) {
        if (tables.stream().noneMatch(concerned)) {
            throw ExplainedException.wrongInput(ifNone);
        }
        for (PipelineTable table : tables) {
            if (!concerned.test(table)) {
                notices.accept("%s: Left out, since %s.".formatted(table.name(), reason));
            }
        }
        return tables.stream().filter(concerned).toList();
    }
}
