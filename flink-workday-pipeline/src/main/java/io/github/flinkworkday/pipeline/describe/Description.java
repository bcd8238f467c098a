package io.github.flinkworkday.pipeline.describe;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/**
 * A report as a table. Without {@code increments} it is a snapshot, or has partitions among its
 * options.
 *
 * @param access connector options that reach the tenant, without any literal secret
 * @param options those that concern this report alone
 * @param scale the decimals that its numbers need, with room to spare; null if it has no number
 * @param notes what was guessed, and what the reader should look at
 */
@Internal
public record Description(
        String url,
        RowType columns,
        List<String> key,
        @Nullable Increments increments,
        Map<String, String> access,
        Map<String, String> options,
        @Nullable Integer scale,
        List<String> notes) {
    /**
     * How the report is read incrementally.
     *
     * @param cursor null if the prompts filter a field that is no column
     */
    record Increments(
            @Nullable String cursor,
            String startPrompt,
            @Nullable String endPrompt,
            LocalDate firstDay) {
        String start() {
            return "coalesce(current_offset(), date(\"" + firstDay + "\"))";
        }
    }

    /** The columns that partitions by date fill. */
    List<String> partitionColumns() {
        return options.keySet().stream()
                .filter(key -> key.matches("partition\\..+\\.every"))
                .map(key -> key.substring("partition.".length(), key.lastIndexOf('.')))
                .toList();
    }
}
