package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A prompt that is sent with each of several values: that of a partition column, or the split
 * prompt.
 */
@Internal
public final class Axis implements Serializable {
    private static final long serialVersionUID = 1L;

    /** For {@link #reread}: every value. */
    public static final int ALL = Integer.MAX_VALUE;

    /** The column that the value fills. Null for the split prompt. */
    @Nullable public final String column;

    public final String prompt;

    /** Whether the values are a series of dates. */
    public final boolean dated;

    /** The column of another table from which a pipeline takes the values. */
    @Nullable public final String valuesFrom;

    /** The column that orders the rows of that table. */
    @Nullable public final String orderBy;

    /** How many of the last values each run of a pipeline reads again. */
    public final int reread;

    /** The values, if the options list them. */
    public final List<String> listed;

    /** Whether the user has said that all values may give the same rows. */
    public final boolean mayRepeat;

    @Nullable private final DateSeries dates;

    public Axis(
            @Nullable String column,
            String prompt,
            List<String> listed,
            @Nullable DateSeries dates,
            @Nullable String valuesFrom,
            @Nullable String orderBy,
            int reread,
            boolean mayRepeat) {
        this.column = column;
        this.prompt = prompt;
        this.listed = List.copyOf(listed);
        this.dates = dates;
        this.dated = dates != null;
        this.valuesFrom = valuesFrom;
        this.orderBy = orderBy;
        this.reread = reread;
        this.mayRepeat = mayRepeat;
    }

    /** In order, and dates as YYYY-MM-DD. Empty if they come from another table. */
    public List<String> values(Instant now) {
        return dates == null ? listed : dates.on(now);
    }

    /** Each way to take one element of every list, with the first list changing slowest. */
    public static <T> List<List<T>> cross(List<List<T>> lists) {
        List<List<T>> combinations = List.of(List.of());
        for (List<T> elements : lists) {
            requireFewEnough((long) combinations.size() * elements.size());
            List<List<T>> longer = new ArrayList<>();
            for (List<T> start : combinations) {
                elements.forEach(element -> longer.add(append(start, element)));
            }
            combinations = longer;
        }
        return combinations;
    }

    static void requireFewEnough(long partitions) {
        if (partitions > Shape.MOST_PARTITIONS) {
            throw Errors.settings(
                    "The prompts' values make %d partitions or more, each a request, and the limit is %d. List fewer values, or take a prompt out.",
                    partitions, Shape.MOST_PARTITIONS);
        }
    }

    private static <T> List<T> append(List<T> start, T element) {
        return Stream.concat(start.stream(), Stream.of(element))
                .collect(Collectors.toUnmodifiableList());
    }
}
