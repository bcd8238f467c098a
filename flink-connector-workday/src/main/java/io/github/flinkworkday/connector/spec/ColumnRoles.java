package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;

import javax.annotation.Nullable;

import java.util.List;

/** Which columns identify a row, are its cursor, order its versions, and are hashed. */
final class ColumnRoles {
    private static final String SEPARATORS = ";,";

    final List<String> key;
    @Nullable final String cursor;
    final List<String> sequence;
    final List<String> hashed;

    /**
     * @param sequence if empty, the cursor orders the versions
     * @param hashed a group's field as {@code group.field}
     */
    ColumnRoles(
            List<String> key, @Nullable String cursor, List<String> sequence, List<String> hashed) {
        this.key = List.copyOf(key);
        this.cursor = cursor;
        this.sequence = List.copyOf(sequence);
        this.hashed = List.copyOf(hashed);
    }

    static ColumnRoles namedIn(OptionValues options, List<String> key) {
        return new ColumnRoles(
                key,
                options.optional(WorkdayOptions.CURSOR_COLUMN),
                options.list(WorkdayOptions.SEQUENCE_BY, SEPARATORS),
                options.list(WorkdayOptions.HASH_COLUMNS, SEPARATORS));
    }

    ColumnRoles withKey(List<String> columns) {
        return new ColumnRoles(columns, cursor, sequence, hashed);
    }
}
