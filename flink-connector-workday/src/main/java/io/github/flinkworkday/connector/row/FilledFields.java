package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.row.cell.Cells;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Tells which columns of a packed row, and which fields of its groups, have a value. */
@Internal
public final class FilledFields {
    private final List<String> paths = new ArrayList<>();
    private final Field row;

    public FilledFields(RowType columns) {
        this.row = new Field("", columns);
    }

    /** Each field has a number below this one. A group comes before its fields. */
    public int count() {
        return paths.size();
    }

    /** As in {@code group.field}. */
    public String path(int field) {
        return paths.get(field);
    }

    /** A group's field has a value if it has one in any member. */
    public BitSet in(byte[] packed, int offset) {
        BitSet filled = new BitSet(count());
        row.markMembers(packed, offset, packed.length - offset, filled);
        return filled;
    }

    private final class Field {
        private final int number;
        private final boolean list;
        private final List<Field> members = new ArrayList<>();

        Field(String path, LogicalType type) {
            this.number = paths.size();
            this.list = type instanceof ArrayType;
            paths.add(path);
            LogicalType element = list ? ((ArrayType) type).getElementType() : type;
            if (element instanceof RowType) {
                String prefix = path.isEmpty() ? "" : path + ".";
                for (RowType.RowField member : ((RowType) element).getFields()) {
                    members.add(new Field(prefix + member.getName(), member.getType()));
                }
            }
        }

        void markMembers(byte[] packed, int offset, int length, BitSet filled) {
            Cells cells = new Cells(packed, offset, length);
            for (int i = 0; i < members.size() && cells.next(); i++) {
                if (cells.length > 0) {
                    members.get(i).mark(packed, cells.offset, cells.length, filled);
                }
            }
        }

        private void mark(byte[] packed, int offset, int length, BitSet filled) {
            filled.set(number);
            if (!list || members.isEmpty()) {
                markMembers(packed, offset, length, filled);
                return;
            }
            for (Cells elements = new Cells(packed, offset, length); elements.next(); ) {
                markMembers(packed, elements.offset, elements.length, filled);
            }
        }
    }
}
