package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import picocli.CommandLine.Option;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The option by which {@code run} and {@code verify} choose partitions. */
final class PartitionOption {
    @Option(
            names = "--partition",
            paramLabel = "COLUMN=VALUE",
            description = "Only the partitions with this value, loaded or not. May be repeated.")
    private List<String> typed = new ArrayList<>();

    /** The values of each column. */
    Map<String, List<String>> get(boolean sweep) {
        if (sweep && !typed.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "--sweep reads all partitions, and --partition chosen ones. Leave one out.");
        }
        Map<String, List<String>> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String choice : typed) {
            String[] parts = choice.split("=", 2);
            if (parts.length < 2) {
                throw ExplainedException.wrongInput(
                        "--partition takes COLUMN=VALUE, as in as_of=2025-01-31, not %s."
                                .formatted(choice));
            }
            values.computeIfAbsent(parts[0].strip(), column -> new ArrayList<>())
                    .add(parts[1].strip());
        }
        return values;
    }
}
