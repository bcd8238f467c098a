package io.github.flinkworkday.connector.update;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The windows of an update that have been read, with running totals. */
final class ReadWindows {
    private final Map<Window, WindowResult> results = new LinkedHashMap<>();
    private long rows;
    private long units;

    /**
     * The greatest cursor value of the windows that end on each unit. Null after a removal, until
     * it is needed.
     */
    @Nullable private NavigableMap<Long, Long> greatestByLastUnit;

    void add(Window window, WindowResult result) {
        results.put(window, result);
        count(window, result, 1);
        if (greatestByLastUnit != null) {
            noteGreatest(greatestByLastUnit, window, result);
        }
    }

    /** Returns false if the window was not read. */
    boolean remove(Window window) {
        WindowResult result = results.remove(window);
        if (result != null) {
            count(window, result, -1);
            greatestByLastUnit = null;
        }
        return result != null;
    }

    /** In the order in which they were read. */
    Map<Window, WindowResult> results() {
        return Collections.unmodifiableMap(results);
    }

    long rows() {
        return rows;
    }

    /** Summed over the partitions. */
    long units() {
        return units;
    }

    boolean hasDatedRows() {
        return !greatestByLastUnit().isEmpty();
    }

    /**
     * The greatest cursor value in the windows that end before a unit, or {@link Range#NO_VALUE}.
     */
    long greatestBefore(long unit) {
        return greatestByLastUnit().headMap(unit).values().stream()
                .reduce(Range.NO_VALUE, Math::max);
    }

    List<PartitionResult> byPartition(List<List<String>> partitions) {
        Map<List<String>, PartitionResult> sums = new LinkedHashMap<>();
        partitions.forEach(partition -> sums.put(partition, new PartitionResult(partition, 0, 0)));
        results.forEach(
                (window, result) -> {
                    if (!window.purpose.isProbe()) {
                        sums.computeIfPresent(
                                window.partition, (partition, sum) -> sum.plus(result));
                    }
                });
        return new ArrayList<>(sums.values());
    }

    private void count(Window window, WindowResult result, int sign) {
        rows += window.purpose.isProbe() ? 0 : sign * result.rows;
        units += window.purpose == Window.Purpose.ROWS ? sign * window.units.length() : 0;
    }

    private NavigableMap<Long, Long> greatestByLastUnit() {
        if (greatestByLastUnit == null) {
            NavigableMap<Long, Long> greatest = new TreeMap<>();
            results.forEach((window, result) -> noteGreatest(greatest, window, result));
            greatestByLastUnit = greatest;
        }
        return greatestByLastUnit;
    }

    private static void noteGreatest(Map<Long, Long> greatest, Window window, WindowResult result) {
        if (!result.values.isEmpty()) {
            greatest.merge(window.units.last, result.values.last, Math::max);
        }
    }
}
