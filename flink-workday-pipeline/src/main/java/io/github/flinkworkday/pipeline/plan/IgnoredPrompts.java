package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.cursor.ReadRules;
import io.github.flinkworkday.pipeline.error.Wording;

import org.apache.flink.annotation.Internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks for partitions with the very same rows, as a prompt that the report ignores would give. */
@Internal
public final class IgnoredPrompts {
    private final Map<List<Long>, List<String>> firstWithRows = new HashMap<>();
    private long repeats;
    private String example = "";

    public void observe(List<String> partition, long rows, long checksum, ReadRules rules) {
        List<String> twin =
                rows == 0 ? null : firstWithRows.putIfAbsent(List.of(rows, checksum), partition);
        if (twin != null && repeats++ == 0) {
            example = "%s and for %s".formatted(rules.describe(twin), rules.describe(partition));
        }
    }

    public Optional<String> warning() {
        return repeats == 0
                ? Optional.empty()
                : Optional.of(
                        "%s the very rows of another, as for %s. If that can't be right, the report ignores a prompt: check its alias, and that the report's filter uses it."
                                .formatted(
                                        Wording.count(repeats, "partition")
                                                + (repeats == 1 ? " has" : " have"),
                                        example));
    }
}
