package io.github.flinkworkday.connector.row.packing;

import javax.annotation.Nullable;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Says which column of a group each field of one response fills: that of its name, or else the one
 * whose name differs only in letter case.
 *
 * <p>Rows leave out empty fields, so the exact name may turn up after another spelling has stood in
 * for it. Both are then marked as separate, and the response must be read again.
 */
final class FieldNames {
    private final String prefix;
    private final Set<String> declared;
    private final Packing packing;

    /** The first field that filled each column. */
    private final Map<String, String> filledBy = new HashMap<>();

    FieldNames(String groupPath, Set<String> declared, Packing packing) {
        this.prefix = groupPath.isEmpty() ? "" : groupPath + ".";
        this.declared = declared;
        this.packing = packing;
    }

    /** The field's own name if it has no column. Called once for each field. */
    String columnOf(String field) {
        String column = declared.contains(field) ? field : otherSpelling(field);
        if (column == null) {
            return field;
        }
        String earlier = filledBy.putIfAbsent(column, field);
        if (earlier != null) {
            packing.separate.add(prefix + earlier);
            packing.separate.add(prefix + field);
            return field;
        }
        if (!column.equals(field)) {
            packing.caseVariants.add(prefix + field);
        }
        return column;
    }

    @Nullable
    private String otherSpelling(String field) {
        List<String> spellings =
                declared.stream().filter(field::equalsIgnoreCase).collect(Collectors.toList());
        return spellings.size() == 1 && !packing.separate.contains(prefix + field)
                ? spellings.get(0)
                : null;
    }
}
