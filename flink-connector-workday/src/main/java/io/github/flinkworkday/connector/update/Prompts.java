package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.ExpressionContext;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.connector.update.expression.Template;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The prompts that a report of any shape is sent: all but the two of a cursor. */
@Internal
public final class Prompts implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Those that all requests of an update share. */
    public final Map<String, Template> templates;

    final ZoneId zone;
    final List<Axis> axes;

    public Prompts(ZoneId zone, Map<String, Template> templates, List<Axis> axes) {
        this.zone = zone;
        this.templates = new LinkedHashMap<>(templates);
        this.axes = List.copyOf(axes);
    }

    /** As in {@code Year=2025, Period=Jan}. */
    public String describe(List<String> partition) {
        return IntStream.range(0, axes.size())
                .mapToObj(i -> axes.get(i).prompt + "=" + partition.get(i))
                .collect(Collectors.joining(", "));
    }

    /** Words to follow those for a window's range. */
    String qualifier(Window window) {
        return axes.isEmpty() ? "" : " for " + describe(window.partition);
    }

    /**
     * Each combination of the axes' values. Without axes, that is one partition without values.
     * There is none if a pipeline has yet to look up the values of an axis.
     */
    List<List<String>> partitions(Instant now) {
        return Axis.cross(axes.stream().map(axis -> axis.values(now)).collect(Collectors.toList()));
    }

    public Map<String, String> render(Instant now, @Nullable Point offset) {
        ExpressionContext context = new ExpressionContext(now, zone, offset);
        Map<String, String> values = new LinkedHashMap<>();
        templates.forEach((name, template) -> values.put(name, template.render(context)));
        values.values().removeIf(Objects::isNull);
        return values;
    }

    /** Those of a plan, with the values of a window's partition. */
    Map<String, String> of(UpdatePlan plan, Window window) {
        Map<String, String> sent = new LinkedHashMap<>(plan.prompts);
        for (int i = 0; i < axes.size(); i++) {
            sent.put(axes.get(i).prompt, window.partition.get(i));
        }
        return sent;
    }
}
