package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.ReadRules;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Reject;

import org.apache.flink.annotation.Internal;

import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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
            ReadRules rules,
            Instant now,
            boolean listsMayWait,
            Consumer<String> warnings) {
        List<Dimension> dimensions = new ArrayList<>();
        Map<TableName, List<Axis>> bySource = new LinkedHashMap<>();
        for (Axis axis : rules.axes) {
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
        return Optional.of(crossed(rules.axes, dimensions));
    }

    private static Partitions crossed(List<Axis> axes, List<Dimension> dimensions) {
        double count =
                dimensions.stream()
                        .mapToDouble(dimension -> dimension.rows.size())
                        .reduce(1, (product, size) -> product * size);
        if (count > ReadRules.MOST_PARTITIONS) {
            throw ExplainedException.needsAPerson(
                    "The prompts' values make %s, and a report may have %s. Shorten a list, or take values that go together from one table."
                            .formatted(
                                    Wording.count((long) count, "partition"),
                                    Wording.count(ReadRules.MOST_PARTITIONS, "partition")));
        }
        List<List<String>> all = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            String[] values = new String[axes.size()];
            int[] rows = rowsOf(number, dimensions);
            for (int d = 0; d < rows.length; d++) {
                Dimension dimension = dimensions.get(d);
                for (int i = 0; i < dimension.axes.size(); i++) {
                    values[axes.indexOf(dimension.axes.get(i))] =
                            dimension.rows.get(rows[d]).get(i);
                }
            }
            all.add(List.of(values));
        }
        return new Partitions(axes, dimensions, all);
    }

    /**
     * The row of each dimension that makes up the partition of this number. The last dimension
     * varies fastest.
     */
    private static int[] rowsOf(int number, List<Dimension> dimensions) {
        int[] rows = new int[dimensions.size()];
        int rest = number;
        for (int d = rows.length - 1; d >= 0; d--) {
            rows[d] = rest % dimensions.get(d).rows.size();
            rest /= dimensions.get(d).rows.size();
        }
        return rows;
    }

    /**
     * What a regular run reads: all that is not loaded, is to be reread, or has a row that was set
     * aside.
     */
    List<List<String>> due(Coverage coverage) {
        Set<List<String>> unmended =
                coverage.rejects().stream().map(Reject::partition).collect(Collectors.toSet());
        BitSet loaded = new BitSet();
        IntStream.range(0, all.size())
                .filter(number -> coverage.has(all.get(number)))
                .forEach(loaded::set);
        int[] firstToReread =
                IntStream.range(0, dimensions.size())
                        .map(
                                d ->
                                        dimensions
                                                .get(d)
                                                .firstToReread(
                                                        loaded.stream()
                                                                .map(
                                                                        number ->
                                                                                rowsOf(
                                                                                        number,
                                                                                        dimensions)[
                                                                                        d])
                                                                .max()
                                                                .orElse(-1)))
                        .toArray();
        IntPredicate isReread =
                number -> {
                    int[] rows = rowsOf(number, dimensions);
                    return IntStream.range(0, rows.length)
                            .allMatch(d -> rows[d] >= firstToReread[d]);
                };
        return IntStream.range(0, all.size())
                .filter(
                        number ->
                                !loaded.get(number)
                                        || isReread.test(number)
                                        || unmended.contains(all.get(number)))
                .mapToObj(all::get)
                .toList();
    }

    /** Those that have, in each column that {@code --partition} names, one of its values. */
    public List<List<String>> chosen(Map<String, List<String>> choices) {
        List<List<String>> chosen = new ArrayList<>(all);
        choices.forEach(
                (column, values) -> {
                    int axis =
                            IntStream.range(0, axes.size())
                                    .filter(i -> column.equalsIgnoreCase(axes.get(i).column))
                                    .findFirst()
                                    .orElseThrow();
                    Set<String> listed =
                            all.stream()
                                    .map(partition -> partition.get(axis))
                                    .collect(Collectors.toCollection(LinkedHashSet::new));
                    values.stream()
                            .filter(value -> !listed.contains(value))
                            .findFirst()
                            .ifPresent(
                                    value -> {
                                        throw ExplainedException.wrongInput(
                                                "--partition names %s, which is no value of %s.%s"
                                                        .formatted(
                                                                value,
                                                                column,
                                                                Wording.hint(value, listed)));
                                    });
                    chosen.removeIf(partition -> !values.contains(partition.get(axis)));
                });
        if (chosen.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "No partition has the values of --partition together.");
        }
        return chosen;
    }
}
