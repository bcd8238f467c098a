package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.pipeline.state.Coverage;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Proves that a report heeds the prompt of each partition column, before a table has a second value
 * of it. Later updates owe no proof, since two months may well have the same rows.
 */
@Internal
public final class PromptWitnesses {
    private final List<List<String>> listed;
    private final Shape shape;
    private final List<UpdateStatus> reads = new ArrayList<>();

    /** With its position among the values of a partition. */
    private final Map<Axis, Integer> unproved = new LinkedHashMap<>();

    public PromptWitnesses(Shape shape, List<List<String>> listed, Coverage coverage) {
        this.listed = listed;
        this.shape = shape;
        List<List<String>> loaded = listed.stream().filter(coverage::has).toList();
        for (int position = 0; position < shape.partitionColumns().size(); position++) {
            if (!shape.axes.get(position).mayRepeat && distinctValues(loaded, position) < 2) {
                unproved.put(shape.axes.get(position), position);
            }
        }
    }

    /** The partitions to read, such that the first commit has two to compare for each column. */
    List<List<String>> addTo(List<List<String>> due) {
        List<List<String>> chosen = new ArrayList<>(due);
        int room = PartitionSlices.FIRST - unproved.size();
        for (int position : due.isEmpty() ? List.<Integer>of() : unproved.values()) {
            List<String> witness = lastBeside(due.get(0), position).orElse(due.get(0));
            if (!chosen.subList(0, Math.min(room, chosen.size())).contains(witness)) {
                chosen.remove(witness);
                chosen.add(Math.min(room, chosen.size()), witness);
            }
        }
        return chosen;
    }

    public void requireHeeded(UpdateStatus read) {
        if (!unproved.isEmpty()) {
            reads.add(read);
            UpdateStatus.requireHeeded(reads, shape, unproved::containsKey);
            unproved.keySet().removeIf(axis -> UpdateStatus.showHeeded(reads, shape, axis));
        }
    }

    /** The last partition that differs from this one at that position alone. */
    private Optional<List<String>> lastBeside(List<String> partition, int position) {
        List<String> shared = without(partition, position);
        return listed.stream()
                .filter(
                        other ->
                                !other.equals(partition) && without(other, position).equals(shared))
                .reduce((earlier, later) -> later);
    }

    private static List<String> without(List<String> partition, int position) {
        List<String> others = new ArrayList<>(partition);
        others.remove(position);
        return others;
    }

    private static long distinctValues(List<List<String>> partitions, int position) {
        return partitions.stream().map(partition -> partition.get(position)).distinct().count();
    }
}
