package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNullElse;

/**
 * Refuses a column that is no field of the report, and would read as NULL.
 *
 * <p>Rows leave out empty fields, and may have some that the XSD lacks, so either can vouch for a
 * column. Without an XSD, one that no row has may just be empty: it is refused if it is to be
 * hashed, or the rows have an undeclared field that may be meant. In a first load that is any, and
 * later one of a similar name.
 */
final class ListedColumns {
    private static final FieldTree NO_FIELDS = new FieldTree();

    private final ReportTable table;
    private final FieldTree declared;
    private final Set<String> vouchedFor;
    private boolean anyFieldMayBeMeant;

    ListedColumns(ReportTable table) {
        this.table = table;
        this.declared = FieldTree.of(table.layout.fieldColumns());
        this.vouchedFor = new HashSet<>(table.unlisted);
    }

    /**
     * @param listed the XSD's fields, if there is one
     * @param shown the fields of a response that has rows
     */
    void check(@Nullable RowType listed, FieldTree shown, SchemaCheck.Evidence evidence) {
        anyFieldMayBeMeant = listed == null && evidence == SchemaCheck.Evidence.FIRST_LOAD;
        check("", declared, listed == null ? NO_FIELDS : FieldTree.of(listed), shown);
    }

    private void check(String prefix, FieldTree columns, FieldTree listed, FieldTree shown) {
        Set<String> unread = prefix.isEmpty() ? table.layout.skipped : Set.of();
        Set<String> names = new HashSet<>(columns.children().keySet());
        names.addAll(unread);
        Set<String> undeclared = new HashSet<>(listed.children().keySet());
        undeclared.addAll(shown.children().keySet());
        undeclared.removeAll(names);
        for (String name : new TreeSet<>(names)) {
            String path = prefix + name;
            FieldTree inXsd = fieldFor(name, listed, undeclared);
            FieldTree inRows = shown.children().get(name);
            if (inXsd == null && inRows != null) {
                vouchedFor.add(path);
            }
            // A hashed column counts even if the query does not read it, as it may read the new
            // name.
            if (inXsd == null
                    && !vouchedFor.contains(path)
                    && (!unread.contains(name) || isHashed(path))) {
                refuse(path, name, listed, undeclared);
            }
            if (inRows != null || inXsd != null) {
                check(
                        path + ".",
                        columns.children().getOrDefault(name, NO_FIELDS),
                        requireNonNullElse(inXsd, NO_FIELDS),
                        requireNonNullElse(inRows, NO_FIELDS));
            }
        }
    }

    private void refuse(String path, String name, FieldTree listed, Set<String> undeclared) {
        boolean mayBeMisspelt =
                undeclared.stream()
                        .anyMatch(field -> anyFieldMayBeMeant || Errors.mayBeMeantBy(name, field));
        if (listed.children().isEmpty() && !mayBeMisspelt && !isHashed(path)) {
            return;
        }
        throw Errors.settings(
                        "%s the column %s, %s.%s Correct or remove it. If the report has that field and it is just empty, name it in 'xsd.unlisted'.",
                        listed.children().isEmpty()
                                ? "No row has"
                                : "Neither the report's XSD nor its rows have",
                        path,
                        isHashed(path)
                                ? "which 'hash-columns' covers, so its values may come in clear under another name"
                                : "which would read as NULL",
                        Errors.didYouMean(name, undeclared))
                .inColumn(path);
    }

    private boolean isHashed(String path) {
        return table.layout.hashed.stream()
                .anyMatch(hashed -> (hashed + ".").startsWith(path + "."));
    }

    /**
     * The listed field of that name, or else the only undeclared one that differs in letter case.
     */
    @Nullable
    private static FieldTree fieldFor(String column, FieldTree listed, Set<String> undeclared) {
        List<String> spellings =
                undeclared.stream().filter(column::equalsIgnoreCase).collect(Collectors.toList());
        boolean standsIn = spellings.size() == 1 && !listed.children().containsKey(column);
        return listed.children().get(standsIn ? spellings.get(0) : column);
    }
}
