package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.ScratchTable;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Sql;

import java.util.List;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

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
     * @throws CommandException if a key was ambiguous in the read before too
     */
    boolean foundIn(Session session, ScratchTable scratch, ReportTable table) {
        List<String> found = canOccur(table) ? find(session, scratch, table) : List.of();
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

    /** Otherwise rows with one sequence value have one date, and so come in one response. */
    private static boolean canOccur(ReportTable table) {
        return !table.layout.key.isEmpty()
                && !table.lastDuplicateWins
                && (table.rules.splitPrompt != null
                        || (table.rules.cursor != null
                                && !table.layout.sequence.contains(table.rules.cursor.column)));
    }

    private static List<String> find(Session session, ScratchTable scratch, ReportTable table) {
        String key = quoted(table.layout.key);
        String version =
                quoted(
                        Stream.concat(table.layout.key.stream(), table.layout.sequence.stream())
                                .distinct()
                                .toList());
        String shown =
                table.layout.key.stream()
                        .map(name -> RowReader.asText(Sql.quote(name)))
                        .collect(joining(" || ', ' || "));
        String rows = session.sql(scratch.name());
        // Whole rows are compared only where a key repeats, which is rare.
        String repeated =
                "SELECT " + key + " FROM " + rows + " GROUP BY " + key + " HAVING count(*) > 1";
        String different =
                "SELECT DISTINCT "
                        + quoted(table.layout.type.getFieldNames())
                        + " FROM "
                        + rows
                        + " WHERE ("
                        + key
                        + ") IN ("
                        + repeated
                        + ")";
        return session.query(
                "SELECT "
                        + shown
                        + " FROM ("
                        + different
                        + ") AS different GROUP BY "
                        + version
                        + " HAVING count(*) > 1 ORDER BY 1 LIMIT "
                        + MOST_KEPT,
                row -> row.getString(1));
    }

    private static String quoted(List<String> columns) {
        return columns.stream().map(Sql::quote).collect(joining(", "));
    }

    private static CommandException wrongKey(ReportTable table, String key) {
        List<String> sequence = table.layout.sequence;
        return CommandException.needsAPerson(
                "The report has different rows with the key ("
                        + String.join(", ", table.layout.key)
                        + ") = ("
                        + key
                        + ")"
                        + (sequence.isEmpty() ? "" : " and the same " + String.join(", ", sequence))
                        + ", so that key does not identify a row. Add to primary_keys "
                        + (table.rules.splitPrompt == null
                                ? "a column that tells them apart"
                                : "the column that " + table.rules.splitPrompt + " filters")
                        + ", or set on-duplicate-key: last under options.");
    }
}
