package io.github.flinkworkday.connector.error;

import org.apache.flink.annotation.Internal;

import java.util.Map;

/**
 * A way out of an error whose wording depends on the interface. Each has its sentence for SQL and
 * DataStream; an interface that names things otherwise, such as a pipeline file, words its own.
 */
@Internal
public enum Remedy {
    /** The report's URL is no web address. */
    COPY_URL("Copy it whole from Workday into 'url'."),
    /** The URL has a mistake, or what it serves is no Workday report. */
    CHECK_URL("Check 'url'."),
    /** Workday knows no such report. */
    CHECK_REPORT_NAME(
            "Check the tenant, owner and report name in 'url', and that the report is enabled as a web service."),
    /** The retries have run out. */
    TRY_LATER(
            "Try again later. If it lasts, check the host, tenant and report name in 'url', and that the user may run the report."),
    /** Workday refuses a query as it is written. */
    CORRECT_QUERY(
            "Correct 'wql.query' or its parameters. The command describe, with --source, lists what a data source has."),

    /** The retries of a query have run out. */
    TRY_QUERY_LATER(
            "Try again later. If it lasts, check the host and tenant in 'url', or narrow 'wql.query'."),

    /** The smallest request of a query is too large or too slow. */
    CUT_QUERY(
            "Narrow the WHERE of 'wql.query', name a date in 'cursor.column' if there is none, or cut requests by a parameter ('split.prompt' and 'split.values')."),

    /** A query's row lies outside the window that was asked for. */
    CHECK_QUERY_CURSOR(
            "Check the cursor's type and 'time-zone', or choose another field as the cursor."),

    /** The format is unknown, or was given as a prompt. */
    CHOOSE_FORMAT("Put format=json, xml, simplexml or csv in 'url'."),
    /** The server sends one format, whichever is asked for. */
    ASK_FOR_SENT_FORMAT("Put the format that it sends in 'url'."),
    /** This server's CSV can't be told from a cut one. */
    USE_JSON("Use format=json in 'url'."),
    /** CSV has no groups. */
    USE_JSON_OR_LEAVE_OUT("Use format=json in 'url', or leave the column out."),
    /** A CSV header has labels that fit no column. */
    USE_JSON_OR_MATCH_HEADER("Use format=json in 'url', or name the columns as the header does."),

    /** A variable or file that an option refers to is missing. */
    PROVIDE_SECRET(
            "Provide it wherever the job runs: on every TaskManager, or for a URL where the job is planned."),
    /** The server's certificate is not trusted. */
    TRUST_CERTIFICATE(
            "Check the host in 'url'. If a proxy or a private authority signs it, name its certificate in 'http.trust-store'."),
    /** The trust store can't be opened. */
    PROVIDE_TRUST_STORE(
            "It must be a PEM, PKCS#12 or JKS file on every TaskManager; check 'http.trust-store-password' too."),
    /** The hash's secret changed after rows were hashed. */
    RESTORE_HASH_SECRET(
            "Put the old secret back on every TaskManager, or empty the sink and start without state."),

    /** The smallest request is too large. A new prompt changes the report's identity. */
    CUT_REQUESTS(
            "Take fields out of the report, give it an end prompt if it has none, or cut requests by another prompt too ('split.prompt' and 'split.values', or one more partition column). With a new prompt, a restored cursor needs a new 'cursor.rewind-to'."),
    /** The smallest request is too slow. A new prompt changes the report's identity. */
    RAISE_TIMEOUT_OR_CUT_REQUESTS(
            "Raise 'http.request-timeout', give the report an end prompt if it has none, or cut requests by another prompt too ('split.prompt' and 'split.values', or one more partition column). With a new prompt, a restored cursor needs a new 'cursor.rewind-to'."),
    /** A row lies outside the window that was asked for. */
    CHECK_CURSOR_PROMPTS(
            "Check the aliases in 'cursor.start-prompt' and 'cursor.end-prompt', and that the report's filter compares the cursor column with those prompts."),
    /** A window size was set for a report without an end prompt. */
    ADD_END_PROMPT("Set 'cursor.end-prompt', or remove 'scan.window-size'."),
    /** A bound of the first update is NULL. */
    GIVE_FIRST_VALUE(
            "Give it a first value in 'cursor.start' or 'cursor.end', as in coalesce(current_offset(), date(\"2025-01-01\")), or set 'cursor.initial-offset'."),
    /** The cursor column is neither a date nor an instant. */
    RETYPE_CURSOR(
            "Declare it DATE or TIMESTAMP_LTZ(3), which keep their order when the clocks change."),

    /** An option means nothing without a key. */
    DECLARE_KEY("Declare PRIMARY KEY (...) NOT ENFORCED, or call the builder's setPrimaryKey."),
    /** Without a key, rows that lack a cursor value can't be told from their repeats. */
    CHECK_CURSOR_OR_DECLARE_KEY("Check that the report has that field, or declare a primary key."),
    /** Without a key, rows that two values of the split prompt both return would be doubled. */
    CHECK_SPLIT_OR_DECLARE_KEY(
            "Check 'split.prompt' and the report's filter, or declare a primary key."),
    /** A row has no value in a key column. */
    CHOOSE_COMPLETE_KEY(
            "Choose a key that every row has, and check that the user may see that field."),
    /** Different rows have one key. */
    EXTEND_KEY(
            "Add columns to the primary key, order the versions with 'sequence-by', or set 'on-duplicate-key' to 'last', which drops all but one of them."),
    /** A column of the key, sequence or cursor is a list or a group. */
    CHOOSE_SINGLE_VALUE(
            "The primary key, 'sequence-by' and 'cursor.column' take columns with a single value."),
    /** A column of the sequence is hashed. */
    UNHASH_OR_CHANGE_SEQUENCE("Take it out of 'sequence-by', or out of 'hash-columns'."),

    /** A value does not fit its column's type. */
    CHANGE_TYPE("Change the column's type, or the data."),
    /** More rows do not fit than may be set aside. */
    MEND_BAD_ROWS("Change the column's type or the data, or allow more bad rows."),
    /** A value is not valid Unicode. */
    CORRECT_TEXT_OR_LEAVE_OUT("Correct the text in Workday, or leave the column out of the table."),
    /** A row is too large. */
    LEAVE_OUT_LARGEST(
            "Leave its largest field or group out of the table, and the metadata 'raw' too.");

    private final String sentence;

    Remedy(String sentence) {
        this.sentence = sentence;
    }

    /** As a user of SQL or DataStream reads it. */
    public String sentence() {
        return sentence;
    }

    /**
     * For an interface that has its own words for options, by their keys, or for a whole remedy, by
     * its name.
     */
    public String sentence(Map<String, String> spellings) {
        return spellings.getOrDefault(name(), new Problem(sentence).worded(spellings));
    }
}
