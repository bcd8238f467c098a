package io.github.flinkworkday.pipeline.error;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNullElse;

/**
 * Says what to do about a library's failure in the terms of a pipeline file. Its own sentences are
 * for SQL.
 */
@Internal
public final class Remedies {

    public static final String MEND_BAD_ROWS =
            "Have them corrected in Workday, give the field a type that fits with column.<field>.type, or raise bad-rows.max under options.";

    private Remedies() {}

    /**
     * @param rows says how many rows the table has
     */
    public static String fullRefresh(String table, String rows) {
        return "Run again with --full-refresh --table %s. That drops the columns that the report no longer has. It removes at most the table's %s, and destroys none: those that are gone are kept as removed rows, and those that Workday may have purged stay until you decide."
                .formatted(table, rows);
    }

    /** The failure of work on a table, explained. */
    public static ExplainedException explain(Throwable thrown, Supplier<String> fullRefreshAdvice) {
        ExplainedException failure = Failures.explain(thrown);
        String message = failure.getMessage();
        Optional<IncrementalLoadException> ofStore =
                Failures.find(thrown, IncrementalLoadException.class);
        Optional<WorkdayException> ofConnector = Failures.find(thrown, WorkdayException.class);
        if (ofStore.isPresent()) {
            message =
                    message.replace(
                            ofStore.get().getMessage(),
                            messageOf(ofStore.get(), fullRefreshAdvice));
        } else if (ofConnector.isPresent()) {
            message =
                    message.replace(
                            ofConnector.get().getMessage(), messageOf(ofConnector.get(), Map.of()));
        }
        return message.equals(failure.getMessage())
                ? failure
                : new ExplainedException(failure.status(), message, thrown);
    }

    /**
     * @param ownSpellings what one report calls some options, by their keys
     */
    public static String messageOf(WorkdayException failure, Map<String, String> ownSpellings) {
        Map<String, String> spellings = Spellings.concerning(failure.getColumn());
        spellings.putAll(ownSpellings);
        return failure.getMessage(spellings);
    }

    private static String messageOf(
            IncrementalLoadException failure, Supplier<String> fullRefreshAdvice) {
        return failure.getRemedy() == null
                ? failure.getMessage()
                : failure.getProblem()
                        + " "
                        + sentenceFor(failure.getRemedy(), failure.getColumn(), fullRefreshAdvice);
    }

    private static String sentenceFor(
            Remedy remedy, @Nullable String column, Supplier<String> fullRefreshAdvice) {
        String leaveOut = Spellings.leaveOut(column);
        return switch (remedy) {
            case RENAME_COLUMN ->
                    "Give it another name with column.%s.name under options, or %s."
                            .formatted(requireNonNullElse(column, "<field>"), leaveOut);
            case CAST_COLUMN, REPLACE_VALUE ->
                    "Have the value corrected in Workday, or " + leaveOut + ".";
            case FEWER_COLUMNS ->
                    "Leave some out with exclude_columns, or list the report twice, each time with other include_columns.";
            case SHORTER_KEY ->
                    "Choose shorter primary_keys, or hash the long column with hash-columns."
                            + Spellings.IF_LOADED;
            case FILL_KEY -> Spellings.COMPLETE_KEY;
            case EXTEND_KEY -> Spellings.EXTEND_KEY;
            case RESTORE_SEQUENCE ->
                    "Check that the report has that field and that the user may see it. If it is meant to be empty: "
                            + fullRefreshAdvice.get();
            case RENAME_TABLE -> "Choose another destination_table.";
            case RENAME_SCHEMA -> "Choose another destination_schema.";
            case FULL_REFRESH, RESET_LOG -> fullRefreshAdvice.get();
            case RESTORE_HISTORY ->
                    "Restore scd_type: SCD_TYPE_2, or drop the table to give the history up.";
            case GRANT_TEMPORARY ->
                    "Have TEMPORARY on the database granted to this user, or set primary_keys.";
            case MORE_MEMORY -> "Allow more, as in FLINK_WORKDAY_MEMORY=8g.";
            case RENAME_STORED_COLUMN, REMOVE_DELETED_ROWS, DROP_DEPENDENT, USE_UTF8 ->
                    remedy.sentence();
        };
    }
}
