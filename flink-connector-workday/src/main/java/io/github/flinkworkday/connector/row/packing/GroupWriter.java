package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.row.FieldTree;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A ROW: a member of a group, an instance with its ids, or the report's row itself. */
@Internal
public final class GroupWriter extends CellWriter implements Entries.Fields {
    public static final String DESCRIPTOR = "descriptor";
    public static final String IDS = "ids";

    private final List<String> names;
    private final CellWriter[] members;

    private final Set<String> skipped;
    private final List<String> partitionColumns;
    private final boolean instance;
    private UnaryOperator<String> columnOfField;

    /** Every name met so far. A skipped field has no value. */
    private final Map<String, Optional<Entries.Value>> met = new HashMap<>();

    private FieldSurvey survey = new FieldSurvey(new FieldTree());

    GroupWriter(
            String path, RowType type, CellWriter[] members, Set<String> skipped, Packing packing) {
        super(path, type, packing);
        this.names = type.getFieldNames();
        this.members = members;

        this.skipped = skipped;
        this.partitionColumns = path.isEmpty() ? packing.layout.partitionColumns : List.of();
        this.instance = !path.isEmpty() && List.of(DESCRIPTOR, IDS).containsAll(names);
        Set<String> declared = new HashSet<>(names);
        declared.addAll(skipped);
        partitionColumns.forEach(declared::remove);
        this.columnOfField = new FieldNames(path, declared, packing)::columnOf;
    }

    /** Settles at once which field fills which column. */
    void expect(Map<String, String> columnsByField) {
        columnOfField = field -> columnsByField.getOrDefault(field, field);
    }

    /** Gives a member of the current row a value that is already packed. */
    void fill(int member, byte[] packed) {
        members[member].cell.add(packed, 0, packed.length);
    }

    @Override
    void shownAs(FieldSurvey shown) {
        survey = instance ? shown : shown.beginGroup();
    }

    @Nullable
    @Override
    public Entries.Value field(String name) {
        Optional<Entries.Value> value = met.get(name);
        return (value != null ? value : meet(name)).orElse(null);
    }

    private Optional<Entries.Value> meet(String field) {
        String name = columnOfField.apply(field);
        FieldSurvey shown = survey.field(name);
        int index = partitionColumns.contains(name) ? -1 : names.indexOf(name);
        if (index >= 0) {
            members[index].shownAs(shown);
        }
        Optional<Entries.Value> value =
                skipped.contains(name)
                        ? Optional.empty()
                        : Optional.of(index >= 0 ? members[index] : shown);
        met.put(field, value);
        return value;
    }

    @Override
    public Entries.Fields beginGroup() {
        if (cell.length() > 0) {
            refuse("has several values, which take an ARRAY");
        }
        return this;
    }

    @Override
    public void endGroup() {
        for (CellWriter member : members) {
            member.flushTo(cell);
        }
    }

    @Override
    public void text(byte[] utf8, int offset, int length, boolean joined) {
        instance(new String(utf8, offset, length, UTF_8), Map.of());
    }

    @Override
    public void instance(String descriptor, Map<String, String> ids) {
        if (!instance) {
            refuse("is not a group");
            return;
        }
        beginGroup();
        for (int i = 0; i < members.length; i++) {
            if (names.get(i).equals(DESCRIPTOR)) {
                members[i].text(descriptor, false);
            } else {
                members[i].instance("", ids);
            }
        }
        endGroup();
    }

    /** The ids of an instance: cells that take turns as type and id, in the order of the types. */
    static final class OfIds extends CellWriter {
        private final CellWriter key;
        private final CellWriter value;

        OfIds(String path, LogicalType type, CellWriter key, CellWriter value, Packing packing) {
            super(path, type, packing);
            this.key = key;
            this.value = value;
        }

        @Override
        public void text(byte[] utf8, int offset, int length, boolean joined) {
            refuse("is text");
        }

        @Override
        public void instance(String descriptor, Map<String, String> ids) {
            ids.forEach(
                    (idType, id) -> {
                        key.text(idType, false);
                        key.flushTo(cell);
                        value.text(id, false);
                        value.flushTo(cell);
                    });
        }
    }
}
