package io.github.flinkworkday.connector.source.enumerator;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.FieldTree;

import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.HashSet;
import java.util.Set;

/** Warns of a column that no row of an update has, once for as long as it stays away. */
final class AbsentColumns {
    private static final Logger LOG = LoggerFactory.getLogger(AbsentColumns.class);

    private final String name;
    private final RowType columns;
    private Set<String> knownAbsent = Set.of();

    AbsentColumns(String name, RowType columns) {
        this.name = name;
        this.columns = columns;
    }

    void warnOfThoseNotIn(FieldTree shown) {
        Set<String> absent = new HashSet<>();
        warnOfAbsent("", columns, shown, absent);
        knownAbsent = absent;
    }

    private void warnOfAbsent(
            String prefix, LogicalType type, FieldTree shown, Set<String> absent) {
        if (type instanceof ArrayType) {
            warnOfAbsent(prefix, ((ArrayType) type).getElementType(), shown, absent);
        } else if (type instanceof RowType && !shown.children().isEmpty()) {
            Set<String> undeclared = new HashSet<>(shown.children().keySet());
            ((RowType) type).getFieldNames().forEach(undeclared::remove);
            for (RowType.RowField column : ((RowType) type).getFields()) {
                String path = prefix + column.getName();
                FieldTree field = shown.children().get(column.getName());
                if (field != null) {
                    warnOfAbsent(path + ".", column.getType(), field, absent);
                } else if (absent.add(path) && !knownAbsent.contains(path)) {
                    LOG.warn(
                            "{}: no row of this update has the column {}, so it is NULL. The field is empty, or hidden from this user.{}",
                            name,
                            path,
                            Errors.didYouMean(column.getName(), undeclared));
                }
            }
        }
    }
}
