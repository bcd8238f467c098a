package io.github.flinkworkday.connector.update;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Evidence that the report heeds each partition's prompt, gathered before any row is emitted.
 *
 * <p>The first partition is read as a probe. Then, for each axis, so are those that differ from it
 * in that axis alone, from the far end, until one has other rows. Two empty ones prove nothing, and
 * leave the matter to the partitions that the update reads.
 */
final class PartitionProof {
    private final List<Axis> axes;
    private final IgnoredPrompts evidence;
    private final List<String> base;
    private final Map<Axis, Deque<List<String>>> neighbours = new LinkedHashMap<>();
    private boolean baseAsked;
    private boolean baseHasRows;

    PartitionProof(Shape shape, List<List<String>> partitions) {
        this.axes = shape.axes;
        this.evidence = new IgnoredPrompts(shape);
        this.base = partitions.get(0);
        partitions.forEach(this::addIfNeighbour);
    }

    void observe(Window window, WindowResult result) {
        baseHasRows |= window.partition.equals(base) && result.rows > 0;
        evidence.observe(window.partition, result.rows, result.checksum);
    }

    /** The partition to probe, once all earlier probes are in. */
    Optional<List<String>> nextProbe() {
        if (!baseAsked && !neighbours.isEmpty()) {
            baseAsked = true;
            return Optional.of(base);
        }
        for (Map.Entry<Axis, Deque<List<String>>> axis : neighbours.entrySet()) {
            Deque<List<String>> unasked = axis.getValue();
            if (!unasked.isEmpty() && !evidence.isHeeded(axis.getKey())) {
                List<String> farthest = unasked.removeLast();
                if (!baseHasRows) {
                    unasked.clear();
                }
                return Optional.of(farthest);
            }
        }
        return Optional.empty();
    }

    void refuseIgnored() {
        evidence.requireHeeded(axis -> true);
    }

    boolean isGiven() {
        return axes.stream().allMatch(axis -> axis.mayRepeat || evidence.isHeeded(axis));
    }

    private void addIfNeighbour(List<String> partition) {
        List<Axis> differing =
                IntStream.range(0, axes.size())
                        .filter(i -> !partition.get(i).equals(base.get(i)))
                        .mapToObj(axes::get)
                        .collect(Collectors.toList());
        if (differing.size() == 1 && !differing.get(0).mayRepeat) {
            neighbours.computeIfAbsent(differing.get(0), axis -> new ArrayDeque<>()).add(partition);
        }
    }
}
