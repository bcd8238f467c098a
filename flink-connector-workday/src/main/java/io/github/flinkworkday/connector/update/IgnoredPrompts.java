package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

import static java.util.Objects.requireNonNull;

/**
 * Finds a partition column whose prompt has no effect, by comparing partitions that differ in that
 * column alone. One pair with different rows proves that the report heeds the prompt.
 */
@Internal
public final class IgnoredPrompts {
    private final Shape shape;
    private final Map<Axis, Evidence> evidence = new LinkedHashMap<>();

    public IgnoredPrompts(Shape shape) {
        this.shape = shape;
        for (int position = 0; position < shape.partitionColumns().size(); position++) {
            evidence.put(shape.axes.get(position), new Evidence(position));
        }
    }

    public void observe(List<String> values, long rows, long checksum) {
        observe(new PartitionResult(values, rows, checksum));
    }

    public void observe(PartitionResult partition) {
        evidence.values().forEach(ofAxis -> ofAxis.observe(partition));
    }

    /** Whether two values of one of the shape's axes were seen to give different rows. */
    public boolean isHeeded(Axis axis) {
        Evidence ofAxis = evidence.get(axis);
        return ofAxis != null && ofAxis.differs;
    }

    /**
     * @param judged the axes to judge, of those that may not repeat
     * @throws WorkdayException if values of an axis gave the same rows, and none gave others
     */
    public void requireHeeded(Predicate<Axis> judged) {
        evidence.forEach(
                (axis, ofAxis) -> {
                    if (!axis.mayRepeat
                            && !ofAxis.differs
                            && ofAxis.equalPair != null
                            && judged.test(axis)) {
                        throw Errors.report(
                                "The report returned the very same rows for %s, so it seems to ignore the prompt %s. Check its alias, and that the report's filter uses it. If the rows really are the same, set 'partition.%s.may-repeat' to 'true'.",
                                ofAxis.equalPair, axis.prompt, requireNonNull(axis.column));
                    }
                });
    }

    private final class Evidence {
        private final int position;
        private final Map<List<String>, PartitionResult> firstByOtherValues = new HashMap<>();
        boolean differs;
        @Nullable String equalPair;

        Evidence(int position) {
            this.position = position;
        }

        void observe(PartitionResult partition) {
            List<String> otherValues = new ArrayList<>(partition.values);
            otherValues.remove(position);
            PartitionResult first = firstByOtherValues.putIfAbsent(otherValues, partition);
            if (first == null || first.values.equals(partition.values)) {
                return;
            }
            if (first.rows != partition.rows || first.checksum != partition.checksum) {
                differs = true;
            } else if (partition.rows > 0) {
                equalPair =
                        shape.prompts.describe(first.values)
                                + " and for "
                                + shape.prompts.describe(partition.values);
            }
        }
    }
}
