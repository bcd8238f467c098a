package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.row.RowLayout;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/** Checks the columns' roles against their types, and against the other options. */
final class ColumnOptions {

    private ColumnOptions() {}

    static RowLayout layout(OptionValues options, RowType columns, ColumnRoles roles, ZoneId zone) {
        List<String> key = roles.key;
        List<String> cursorColumn = roles.cursor == null ? List.of() : List.of(roles.cursor);
        List<String> sequence = roles.sequence;
        List<String> hashed = roles.hashed;
        if (!hashed.isEmpty()) {
            options.requireFor(WorkdayOptions.HASH_COLUMNS, WorkdayOptions.HASH_SECRET);
        } else if (options.has(WorkdayOptions.HASH_SECRET)) {
            throw OptionValues.needs(WorkdayOptions.HASH_SECRET, WorkdayOptions.HASH_COLUMNS);
        }
        requireScalars(WorkdayOptions.CURSOR_COLUMN, cursorColumn, columns);
        requireScalars("The primary key", key, columns);
        requireScalars(WorkdayOptions.SEQUENCE_BY, sequence, columns);
        requireAmong(WorkdayOptions.HASH_COLUMNS, hashed, paths("", columns));
        for (String column : sequence) {
            if (hashed.contains(column)) {
                throw Errors.settings(
                                "%s orders a key's versions, but is hashed, and hashes have no order.",
                                column)
                        .inColumn(column)
                        .withRemedy(Remedy.UNHASH_OR_CHANGE_SEQUENCE);
            }
        }
        for (ConfigOption<?> option :
                List.of(
                        WorkdayOptions.SCAN_POLL_INTERVAL,
                        WorkdayOptions.SEQUENCE_BY,
                        WorkdayOptions.ON_DUPLICATE_KEY)) {
            if (key.isEmpty()
                    && (option == WorkdayOptions.SEQUENCE_BY
                            ? !sequence.isEmpty()
                            : options.has(option))) {
                throw Errors.settings(
                                "%s needs a primary key, to tell a row that is read again from a new one.",
                                option)
                        .withRemedy(Remedy.DECLARE_KEY);
            }
        }
        return new RowLayout(
                columns,
                key,
                sequence.isEmpty() && !key.isEmpty() ? cursorColumn : sequence,
                roles.cursor,
                zone,
                new HashSet<>(hashed));
    }

    private static void requireScalars(Object setting, List<String> names, RowType columns) {
        requireAmong(setting, names, columns.getFieldNames());
        for (String name : names) {
            LogicalType type = columns.getTypeAt(columns.getFieldIndex(name));
            if (!type.getChildren().isEmpty()) {
                throw Errors.settings(
                                "The column %s is %s, so it can neither identify nor order rows.",
                                name, type.asSummaryString())
                        .inColumn(name)
                        .withRemedy(Remedy.CHOOSE_SINGLE_VALUE);
            }
        }
    }

    private static void requireAmong(Object setting, List<String> names, List<String> declared) {
        for (String name : names) {
            if (!declared.contains(name)) {
                String hint = Errors.didYouMean(name, declared);
                throw Errors.settings(
                        "%s names %s, which is not a column of the table.%s",
                        setting,
                        Errors.quote(name),
                        hint.isEmpty() ? " It has " + declared + "." : hint);
            }
        }
    }

    private static List<String> paths(String prefix, LogicalType type) {
        if (type instanceof ArrayType) {
            return paths(prefix, ((ArrayType) type).getElementType());
        }
        List<String> paths = new ArrayList<>();
        if (type instanceof RowType) {
            for (RowType.RowField field : ((RowType) type).getFields()) {
                paths.add(prefix + field.getName());
                paths.addAll(paths(prefix + field.getName() + ".", field.getType()));
            }
        }
        return paths;
    }
}
