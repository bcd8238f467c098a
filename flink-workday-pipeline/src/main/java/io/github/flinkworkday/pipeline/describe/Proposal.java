package io.github.flinkworkday.pipeline.describe;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/**
 * How {@code describe} would read a report. With neither increments nor a partition column, it is
 * read whole.
 *
 * @param partitionColumn the date column that the partitions among the options fill
 * @param prompts what is sent in place of values in the URL, other than the bounds of increments
 * @param undecided the prompts whose pasted values only the user can explain
 */
@Internal
public record Proposal(
        @Nullable Increments increments,
        @Nullable String partitionColumn,
        Map<String, String> prompts,
        Map<String, String> options,
        List<String> undecided) {
    /**
     * How the report is read incrementally.
     *
     * @param cursor null if the prompts filter a field that is no column
     * @param end null if nothing holds later rows back
     */
    record Increments(
            @Nullable String cursor, String startPrompt, LocalDate firstDay, @Nullable End end) {
        String start() {
            return "coalesce(current_offset(), date(\"" + firstDay + "\"))";
        }
    }

    /** The prompt that ends each update, and its expression. */
    record End(String prompt, String expression) {}
}
