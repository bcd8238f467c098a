package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Reject;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static java.util.Objects.requireNonNull;

/**
 * The combinations of values that a report's prompts take today. A report without axes has one,
 * which is empty.
 */
@Internal
public record Partitions(List<Axis> axes, List<Dimension> dimensions, List<List<String>> all) {
    /** Axes whose values go together, and the rows of those values. */
    record Dimension(List<Axis> axes, List<List<String>> rows) {
        /**
         * The first row that a run reads again. After a gap that brought several new rows, it goes
         * back to those that were still reread at the last run, since they may have changed after
         * it.
         */
        int firstToReread(int lastLoaded) {
            // Year and period from one table are ordered together, so the least counts for both.
            int reread = axes.stream().mapToInt(axis -> axis.reread).min().orElseThrow();
            boolean afterAGap = rows.size() - 1 - lastLoaded > 1;
            return (afterAGap ? lastLoaded + 1 : rows.size()) - reread;
        }
    }

    /**
     * @param listsMayWait whether a list that the file has yet to load is no error, but leaves the
     *     partitions unknown
     */
    public static Optional<Partitions> of(
            PipelineTable table,
            Shape shape,
            Instant now,
            boolean listsMayWait,
            Consumer<String> warnings) {
        List<Dimension> dimensions = new ArrayList<>();
        Map<TableName, List<Axis>> bySource = new LinkedHashMap<>();
        for (Axis axis : shape.axes) {
            if (axis.valuesFrom == null) {
                dimensions.add(
                        new Dimension(
                                List.of(axis), axis.values(now).stream().map(List::of).toList()));
            } else {
                bySource.computeIfAbsent(table.sourceOf(axis).table(), source -> new ArrayList<>())
                        .add(axis);
            }
        }
        for (Map.Entry<TableName, List<Axis>> source : bySource.entrySet()) {
            Optional<List<List<String>>> rows = new ValueLists(table).read(source.getValue());
            if (rows.isPresent()) {
                dimensions.add(new Dimension(source.getValue(), rows.get()));
                continue;
            }
            boolean inFile =
                    table.runsAfter().stream()
                            .anyMatch(list -> list.tableName().equals(source.getKey()));
            if (inFile && listsMayWait) {
                warnings.accept(
                        "What to ask for is unknown until a run has loaded %s, so the report was not tried."
                                .formatted(source.getKey()));
                return Optional.empty();
            }
            throw ExplainedException.needsAPerson(
                    "values-from names %s, and %s has no such table. %s"
                            .formatted(
                                    source.getKey(),
                                    table.destination(),
                                    inFile
                                            ? "Load that one first."
                                            : "Correct the name, or add the report that fills it to the file."));
        }
        return Optional.of(crossed(shape.axes, dimensions));
    }

    private static Partitions crossed(List<Axis> axes, List<Dimension> dimensions) {
        double count =
                dimensions.stream()
                        .mapToDouble(dimension -> dimension.rows.size())
                        .reduce(1, (product, size) -> product * size);
        if (count > Shape.MOST_PARTITIONS) {
            throw ExplainedException.needsAPerson(
                    "The prompts' values make %s, and a report may have %s. Shorten a list, or take values that go together from one table."
                            .formatted(
                                    Wording.count((long) count, "partition"),
                                    Wording.count(Shape.MOST_PARTITIONS, "partition")));
        }
        List<List<String>> all =
                Axis.cross(dimensions.stream().map(Dimension::rows).toList()).stream()
                        .map(rows -> inOrderOf(axes, dimensions, rows))
                        .toList();
        return new Partitions(axes, dimensions, all);
    }

    /** The partition that has one row of each dimension. */
    private static List<String> inOrderOf(
            List<Axis> axes, List<Dimension> dimensions, List<List<String>> rows) {
        Map<Axis, String> values = new HashMap<>();
        for (int d = 0; d < dimensions.size(); d++) {
            List<Axis> own = dimensions.get(d).axes;
            for (int i = 0; i < own.size(); i++) {
                values.put(own.get(i), rows.get(d).get(i));
            }
        }
        return axes.stream().map(values::get).toList();
    }

    /**
     * What a regular run reads: all that is not loaded, is to be reread, or has a row that was set
     * aside.
     */
    List<List<String>> due(Coverage coverage) {
        Set<List<String>> unmended =
                coverage.rejects().stream().map(Reject::partition).collect(Collectors.toSet());
        Predicate<List<String>> isReread =
                dimensions.stream()
                        .map(dimension -> rereadIn(dimension, coverage))
                        .reduce(partition -> true, Predicate::and);
        return all.stream()
                .filter(isReread.or(unmended::contains).or(partition -> !coverage.has(partition)))
                .toList();
    }

    /** Whether a partition has one of those rows of a dimension that are read again. */
    private Predicate<List<String>> rereadIn(Dimension dimension, Coverage coverage) {
        Map<List<String>, Integer> positions = new HashMap<>();
        dimension.rows.forEach(row -> positions.put(row, positions.size()));
        ToIntFunction<List<String>> position =
                partition -> requireNonNull(positions.get(rowOf(partition, dimension)));
        int first =
                dimension.firstToReread(
                        all.stream().filter(coverage::has).mapToInt(position).max().orElse(-1));
        return partition -> position.applyAsInt(partition) >= first;
    }

    private List<String> rowOf(List<String> partition, Dimension dimension) {
        return dimension.axes.stream().map(axes::indexOf).map(partition::get).toList();
    }

    /** Those that have, in each column that {@code --partition} names, one of its values. */
    public List<List<String>> chosen(Map<String, List<String>> choices) {
        List<List<String>> chosen = new ArrayList<>(all);
        choices.forEach((column, values) -> chosen.removeIf(having(column, values).negate()));
        if (chosen.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "No partition has the values of --partition together.");
        }
        return chosen;
    }

    private Predicate<List<String>> having(String column, List<String> values) {
        int axis =
                IntStream.range(0, axes.size())
                        .filter(i -> column.equalsIgnoreCase(axes.get(i).column))
                        .findFirst()
                        .orElseThrow();
        List<String> listed =
                all.stream().map(partition -> partition.get(axis)).distinct().toList();
        for (String value : values) {
            if (!listed.contains(value)) {
                throw ExplainedException.wrongInput(
                        "--partition names %s, which is no value of %s.%s"
                                .formatted(value, column, Wording.hint(value, listed)));
            }
        }
        return partition -> values.contains(partition.get(axis));
    }
}
