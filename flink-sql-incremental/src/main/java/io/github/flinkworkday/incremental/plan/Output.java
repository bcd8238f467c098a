package io.github.flinkworkday.incremental.plan;

import io.github.flinkworkday.incremental.destination.Bookkeeping;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What is known of the rows that one operator of a plan gives. */
final class Output {
    final int width;
    final List<Trace> traces = new ArrayList<>();

    /** Sets of columns in which no two rows agree. */
    final Set<Set<Integer>> keys = new LinkedHashSet<>();

    /** The first operator that does more than make one row of one row, in words. */
    @Nullable String reshapedBy;

    Output(int width, @Nullable String reshapedBy) {
        this.width = width;
        this.reshapedBy = reshapedBy;
    }

    static Output ofTable(String table, List<String> columns, List<String> key) {
        Output output = new Output(columns.size(), null);
        Map<Integer, Term> terms = new TreeMap<>();
        for (String column : columns) {
            // An old row is kept with the time of its end, and not with the one that it had.
            if (!column.equals(Bookkeeping.LOADED_AT)) {
                terms.put(columns.indexOf(column), Term.column(column));
            }
        }
        output.traces.add(new Trace(table, terms));
        if (!key.isEmpty() && columns.containsAll(key)) {
            output.keys.add(key.stream().map(columns::indexOf).collect(Collectors.toSet()));
        }
        return output;
    }

    /** The keys of which all columns have a new position. */
    Set<Set<Integer>> keysAt(Map<Integer, Integer> positions) {
        Set<Set<Integer>> moved = new LinkedHashSet<>();
        for (Set<Integer> key : keys) {
            if (positions.keySet().containsAll(key)) {
                moved.add(key.stream().map(positions::get).collect(Collectors.toSet()));
            }
        }
        return moved;
    }

    boolean isUniqueIn(Collection<Integer> columns) {
        return keys.stream().anyMatch(columns::containsAll);
    }

    /** Each column's position, in an output where so many columns come before these. */
    Map<Integer, Integer> positionsAfter(int before) {
        return IntStream.range(0, width).boxed().collect(Collectors.toMap(i -> i, i -> i + before));
    }
}
