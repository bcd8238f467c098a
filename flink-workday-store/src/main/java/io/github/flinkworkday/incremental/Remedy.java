package io.github.flinkworkday.incremental;

import org.apache.flink.annotation.Internal;

/**
 * The way out of a failure, as a value. Each has a sentence for users of SQL; a caller with another
 * interface, such as a pipeline file, words it in that interface's terms.
 */
@Internal
public enum Remedy {
    /** The warehouse cannot take the name of a column, or of a field within it. */
    RENAME_COLUMN("Rename it in a view, or leave the column out."),
    /** The warehouse has no type that holds the column's values. */
    CAST_COLUMN("Cast it to a type that the warehouse has, such as TIMESTAMP(6) or STRING."),
    /** The warehouse cannot hold one value of the column. */
    REPLACE_VALUE("Replace the value in a view, or filter its row out."),
    /** The table has too many columns, or a row is too wide. */
    FEWER_COLUMNS("Leave some columns out, or spread them over two tables."),
    /** The key has too many columns, or a value that is too long for an index. */
    SHORTER_KEY("Choose a shorter key, such as a hash of this one."),
    /** The column is part of the key, and NULL in some rows. */
    FILL_KEY(
            "Fill it or filter those rows out, or choose another key with ALTER TABLE ... MODIFY PRIMARY KEY."),
    /** Different rows have one key. */
    EXTEND_KEY(
            "Set 'load.sequence-by' to a column that tells them apart, or add one to the key with ALTER TABLE ... MODIFY PRIMARY KEY."),
    /** The column orders a key's versions, and has lost a value. */
    RESTORE_SEQUENCE(
            "Check that the source has that field and that the user may see it, or make a full refresh."),
    /** The table's name, or its log's, is taken, reserved or too long. */
    RENAME_TABLE("Choose another name for the table."),
    /** The schema's name is reserved or too long. */
    RENAME_SCHEMA("Choose another name for the schema."),
    /** The key, a type or the way of writing has changed. */
    FULL_REFRESH("A full refresh rebuilds the table."),
    /** The cursor's type has changed under a mark. */
    RESET_LOG("To start over, reset the log, as TRUNCATE TABLE on it does."),
    /** The table keeps a history, and the load asks for none. */
    RESTORE_HISTORY("Load it as a history again, or drop the table to give the history up."),
    /** The stored column is in the way, and has values that no load can bring back. */
    RENAME_STORED_COLUMN(
            "Rename that column with the warehouse's own client, which keeps its values, and load again."),
    /** Soft-deleted rows do not fit the table's new key. */
    REMOVE_DELETED_ROWS(
            "Copy the rows whose _deleted_at is set to another table if you need them, delete them here, and load again."),
    /** A view, or another object that the problem names, depends on the column. */
    DROP_DEPENDENT("Drop what depends on it, load the table, and create that again."),
    /** The database's encoding lacks a character of a name or value. */
    USE_UTF8("Use a database whose encoding is UTF8."),
    /** The user may not create temporary tables. */
    GRANT_TEMPORARY(
            "Have TEMPORARY on the database granted to this user, or give the table a primary key."),
    /** DuckDB has reached its memory limit. */
    MORE_MEMORY(
            "Give DuckDB more, in bytes, with the system property flink-workday.duckdb.memory.");

    private final String sentence;

    Remedy(String sentence) {
        this.sentence = sentence;
    }

    /** What a user of SQL is told to do. */
    public String sentence() {
        return sentence;
    }
}
