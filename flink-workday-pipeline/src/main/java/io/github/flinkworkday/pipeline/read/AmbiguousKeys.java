package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import java.util.List;

/**
 * Finds different rows that share key and sequence value but came in different responses, where the
 * connector can't see them. A row that was edited between two requests looks the same, so only a
 * key that is ambiguous in two reads in a row is wrong.
 */
final class AmbiguousKeys {
    private static final int MOST_KEPT = 1000;

    private List<String> lastRead = List.of();

    /**
     * Whether the update must be read again to tell.
     *
     * @throws ExplainedException if a key was ambiguous in the read before too
     */
    boolean foundIn(Batch batch) {
        ReportTable table = batch.columns().report();
        List<String> found =
                canOccur(table)
                        ? batch.rows().conflictingKeys(batch.columns().merge().build(), MOST_KEPT)
                        : List.of();
        for (String key : found) {
            if (lastRead.contains(key)) {
                throw wrongKey(table, key);
            }
        }
        // Other keys than the first time are further edits, of which the later one wins.
        boolean firstTime = lastRead.isEmpty();
        lastRead = found;
        return firstTime && !found.isEmpty();
    }

    /**
     * Two such rows come in different responses only under a split prompt, or if the cursor is no
     * part of the sequence.
     */
    private static boolean canOccur(ReportTable table) {
        return !table.layout.key.isEmpty()
                && !table.lastDuplicateWins
                && (table.shape.splitPrompt().isPresent()
                        || !table.shape.cursorColumn().stream()
                                .allMatch(table.layout.sequence::contains));
    }

    private static ExplainedException wrongKey(ReportTable table, String key) {
        List<String> sequence = table.layout.sequence;
        String missing =
                table.shape
                        .splitPrompt()
                        .map("the column that %s filters"::formatted)
                        .orElse("a column that tells them apart");
        return ExplainedException.needsAPerson(
                "The report has different rows with the key (%s) = (%s)%s, so that key does not identify a row. Add to primary_keys %s. Or set on-duplicate-key: last under options, which drops all but one of those rows."
                        .formatted(
                                String.join(", ", table.layout.key),
                                key,
                                sequence.isEmpty()
                                        ? ""
                                        : " and the same " + String.join(", ", sequence),
                                missing));
    }
}
