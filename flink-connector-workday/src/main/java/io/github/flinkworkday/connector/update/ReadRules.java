package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.update.expression.ExpressionContext;
import io.github.flinkworkday.connector.update.expression.Template;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Everything that decides which requests an update makes. */
@Internal
public final class ReadRules implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final int MOST_PARTITIONS = 100_000;

    /** Null in snapshot mode. */
    @Nullable public final Cursor cursor;

    public final ZoneId zone;
    public final Map<String, Template> prompts;

    /** The partition columns in the order of their names, or the split prompt, or nothing. */
    public final List<Axis> axes;

    /** Null for {@code auto}. */
    @Nullable final Duration windowSize;

    public final int concurrency;
    final boolean keyed;

    public ReadRules(
            @Nullable Cursor cursor,
            ZoneId zone,
            Map<String, Template> prompts,
            List<Axis> axes,
            @Nullable Duration windowSize,
            int concurrency,
            boolean keyed) {
        this.cursor = cursor;
        this.zone = zone;
        this.prompts = new LinkedHashMap<>(prompts);
        this.axes = List.copyOf(axes);
        this.windowSize = windowSize;
        this.concurrency = concurrency;
        this.keyed = keyed;
    }

    public boolean isPartitioned() {
        return !axes.isEmpty() && axes.get(0).column != null;
    }

    @Nullable
    public String splitPrompt() {
        return axes.isEmpty() || isPartitioned() ? null : axes.get(0).prompt;
    }

    /**
     * Each combination of the axes' values, with the first axis changing slowest. Without axes,
     * that is one partition without values. There is none if a pipeline has yet to look up the
     * values of an axis.
     */
    public List<List<String>> partitions(Instant now) {
        List<List<String>> partitions = List.of(List.of());
        for (Axis axis : axes) {
            List<String> values = axis.values(now);
            requireFewEnough((long) partitions.size() * values.size());
            partitions =
                    partitions.stream()
                            .flatMap(start -> values.stream().map(value -> append(start, value)))
                            .collect(Collectors.toList());
        }
        return partitions;
    }

    /** As in {@code Year=2025, Period=Jan}. */
    public String describe(List<String> partition) {
        return IntStream.range(0, axes.size())
                .mapToObj(i -> axes.get(i).prompt + "=" + partition.get(i))
                .collect(Collectors.joining(", "));
    }

    /** The prompts that all requests of one update share. One that is NULL is left out. */
    public Map<String, String> sharedPrompts(Progress progress, Instant now) {
        ExpressionContext context =
                new ExpressionContext(now, zone, cursor == null ? null : cursor.offset(progress));
        Map<String, String> values = new LinkedHashMap<>();
        prompts.forEach(
                (name, template) -> {
                    String value = template.render(context);
                    if (value != null) {
                        values.put(name, value);
                    }
                });
        return values;
    }

    public ReadRules withCursor(Cursor other) {
        return new ReadRules(other, zone, prompts, axes, windowSize, concurrency, keyed);
    }

    public ReadRules withConcurrency(int requests) {
        return new ReadRules(cursor, zone, prompts, axes, windowSize, requests, keyed);
    }

    static void requireFewEnough(long partitions) {
        if (partitions > MOST_PARTITIONS) {
            throw Errors.settings(
                    "The prompts' values make %d partitions or more, each a request, and the limit is %d. List fewer values, or take a prompt out.",
                    partitions, MOST_PARTITIONS);
        }
    }

    private static List<String> append(List<String> start, String value) {
        return Stream.concat(start.stream(), Stream.of(value))
                .collect(Collectors.toUnmodifiableList());
    }
}
