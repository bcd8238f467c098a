package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/**
 * Which rows a request asks a report for.
 *
 * @param effectiveDate without one, that of the as-of prompt, or today
 * @param entryMoment without one, all that was ever entered
 */
record Selection(
        Map<String, List<String>> prompts,
        List<RowFilter> filters,
        @Nullable LocalDate effectiveDate,
        @Nullable Instant entryMoment) {
    static Selection byPrompts(Map<String, List<String>> prompts) {
        return new Selection(prompts, List.of(), null, null);
    }
}
