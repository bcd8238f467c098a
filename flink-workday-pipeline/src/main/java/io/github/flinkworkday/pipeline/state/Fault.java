package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/**
 * What may be stored and sent of a failure. Its message may not: ours quote keys and values, and
 * Workday's or a database's may quote anything.
 *
 * @param kind as {@link Failures#kindOf} gives it
 */
@Internal
public record Fault(String kind, @Nullable String column) {
    private static final String COLUMN = " Column: ";

    public static Fault of(ExplainedException failure) {
        return new Fault(Failures.kindOf(failure), Failures.columnOf(failure).orElse(null));
    }

    /** Reads a stored {@link #sentence}. Release 0.2.0 stored the message, which is passed over. */
    static Fault parse(String kind, @Nullable String stored) {
        String lead = meaningOf(kind) + COLUMN;
        return new Fault(
                kind,
                stored != null && stored.startsWith(lead) ? stored.substring(lead.length()) : null);
    }

    /** Whether someone else had the table or the warehouse. */
    public boolean isBusy() {
        return kind.equals("busy");
    }

    public String sentence() {
        return meaningOf(kind) + (column == null ? "" : COLUMN + column);
    }

    private static String meaningOf(String kind) {
        return switch (kind) {
            case "settings", "wrong-input" -> "A setting is wrong.";
            case "sign-in" -> "Workday refused the credentials.";
            case "report" -> "The report refused the request, or does not answer as expected.";
            case "data" -> "A row does not fit the table's columns or key.";
            case "deletes", "too-many-deletes" -> "Too much seems to be gone from the report.";
            case "unavailable" -> "Workday, the network or the disk was unavailable.";
            case "invalid" -> "The rows or a definition break a rule of the destination.";
            case "schema-changed" ->
                    "The report no longer fits the table's columns, key or cursor.";
            case "failed" -> "The destination or Flink refused the work.";
            case "busy" -> "Another run or process had the table.";
            case "unreachable" -> "The destination could not be reached.";
            case "interrupted" -> "The run was stopped.";
            case "try-again" -> "The update met a passing fault.";
            default -> "The update stopped, and needs a person.";
        };
    }
}
