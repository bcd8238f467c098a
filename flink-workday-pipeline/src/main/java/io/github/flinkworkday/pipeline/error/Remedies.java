package io.github.flinkworkday.pipeline.error;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.incremental.IncrementalLoadException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.HashMap;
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
    /** The options that a pipeline file calls otherwise. */
    private static final Map<String, String> SPELLINGS =
            Map.of("url", "source_url", "sequence-by", "sequence_by");

    private static final String LEAVE_OUT = "add %s to exclude_columns";
    private static final String IF_LOADED =
            " If the stored rows don't allow that, the next run says so.";

    public static final String MEND_BAD_ROWS =
            "Have them corrected in Workday, give the field a type that fits with column.<field>.type, or raise bad-rows.max under options.";

    private static final String SET_ASIDE =
            " To load the other rows meanwhile, set on-bad-row: set-aside under options.";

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
        Map<String, String> spellings = new HashMap<>(SPELLINGS);
        spellings.putAll(ownSpellings);
        String problem = failure.getProblem(spellings);
        return failure.getRemedy() == null
                ? problem
                : problem + " " + sentenceFor(failure.getRemedy(), failure.getColumn());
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
            io.github.flinkworkday.connector.error.Remedy remedy, @Nullable String column) {
        String leaveOut = LEAVE_OUT.formatted(requireNonNullElse(column, "the column"));
        String cutRequests =
                "give the report an end prompt if it has none, or cut requests by another prompt too (split.prompt and split.values under options).";
        return switch (remedy) {
            case COPY_URL,
                    CHECK_URL,
                    CHECK_REPORT_NAME,
                    TRY_LATER,
                    CHOOSE_FORMAT,
                    ASK_FOR_SENT_FORMAT,
                    USE_JSON,
                    CORRECT_QUERY,
                    TRY_QUERY_LATER,
                    CUT_QUERY,
                    CHECK_QUERY_CURSOR,
                    TRUST_CERTIFICATE ->
                    remedy.sentence(SPELLINGS);
            case USE_JSON_OR_LEAVE_OUT -> "Use format=json in source_url, or " + leaveOut + ".";
            case USE_JSON_OR_MATCH_HEADER -> "Use format=json in source_url.";
            case PROVIDE_SECRET ->
                    "Provide it where the command runs, and with --cluster on every TaskManager.";
            case PROVIDE_TRUST_STORE ->
                    "It must be a PEM, PKCS#12 or JKS file, with --cluster on every TaskManager; check http.trust-store-password too.";
            case RESTORE_HASH_SECRET ->
                    "Give hash-secret one value on every TaskManager, and run again.";
            case CUT_REQUESTS -> "Take fields out of the report, " + cutRequests;
            case RAISE_TIMEOUT_OR_CUT_REQUESTS ->
                    "Raise http.request-timeout under options, " + cutRequests;
            case CHECK_CURSOR_PROMPTS ->
                    "Check the prompts' aliases under workday_report_parameters, and that the report's filter compares them with the date in sequence_by.";
            case ADD_END_PROMPT ->
                    "Add the report's end prompt under workday_report_parameters, or remove scan.window-size.";
            case GIVE_FIRST_VALUE ->
                    "Give the prompt a first value, as in { coalesce(current_offset(), date(\"2025-01-01\")) }.";
            case RETYPE_CURSOR -> "Name a date or a date-time in sequence_by.";
            case DECLARE_KEY -> "Set primary_keys.";
            case CHECK_CURSOR_OR_DECLARE_KEY ->
                    "Check that the report has that field, or set primary_keys.";
            case CHECK_SPLIT_OR_DECLARE_KEY ->
                    "Check split.prompt and the report's filter, or set primary_keys.";
            case CHOOSE_COMPLETE_KEY ->
                    "Check that the user may see that field, and have it filled in Workday; or choose primary_keys that every row has."
                            + IF_LOADED
                            + SET_ASIDE;
            case EXTEND_KEY ->
                    "Set on-duplicate-key: last under options, which drops all but one of them. Or add a column to primary_keys, or order the versions with sequence_by."
                            + IF_LOADED;
            case CHOOSE_SINGLE_VALUE ->
                    "primary_keys and sequence_by take columns with a single value.";
            case UNHASH_OR_CHANGE_SEQUENCE -> "Take it out of sequence_by, or out of hash-columns.";
            case CHANGE_TYPE ->
                    "Have the value corrected in Workday, %s, or under options set column.%s.type to a type that holds it, such as STRING.%s%s"
                            .formatted(
                                    leaveOut,
                                    requireNonNullElse(column, "<field>"),
                                    IF_LOADED,
                                    SET_ASIDE);
            case CORRECT_TEXT_OR_LEAVE_OUT ->
                    "Have the value corrected in Workday, or " + leaveOut + "." + SET_ASIDE;
            case MEND_BAD_ROWS -> MEND_BAD_ROWS;
            case LEAVE_OUT_LARGEST -> "Add its largest field or group to exclude_columns.";
        };
    }

    private static String sentenceFor(
            io.github.flinkworkday.incremental.Remedy remedy,
            @Nullable String column,
            Supplier<String> fullRefreshAdvice) {
        String leaveOut = LEAVE_OUT.formatted(requireNonNullElse(column, "the column"));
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
                            + IF_LOADED;
            case FILL_KEY ->
                    sentenceFor(
                            io.github.flinkworkday.connector.error.Remedy.CHOOSE_COMPLETE_KEY,
                            column);
            case EXTEND_KEY ->
                    sentenceFor(io.github.flinkworkday.connector.error.Remedy.EXTEND_KEY, column);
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
