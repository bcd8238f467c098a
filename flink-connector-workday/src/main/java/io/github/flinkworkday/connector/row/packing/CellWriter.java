package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.cell.Bytes;
import io.github.flinkworkday.connector.row.cell.KeyedHash;
import io.github.flinkworkday.connector.row.cell.Scalar;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import javax.annotation.Nullable;

import java.util.Map;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Collects one declared field of the current row into a cell. */
abstract class CellWriter extends Entries.Value {
    static final byte[] SEPARATOR = "; ".getBytes(UTF_8);

    final String path;
    final LogicalType type;
    final Packing packing;
    final Bytes cell = new Bytes();

    CellWriter(String path, LogicalType type, Packing packing) {
        this.path = path;
        this.type = type;
        this.packing = packing;
    }

    /** What the report calls this field, once it has shown it. */
    void shownAs(FieldSurvey survey) {}

    /** Checks and completes the cell, once all its values are in. */
    void finish() {
        if (cell.length() == 0 && !type.isNullable()) {
            packing.refuseMissing(path, reasonFor("has no value"));
        }
    }

    /** Appends the finished cell, and starts afresh. */
    final void flushTo(Bytes out) {
        finish();
        out.addCell(cell);
        cell.clear();
    }

    @Override
    public void instance(String descriptor, Map<String, String> ids) {
        text(descriptor, false);
    }

    @Override
    public Entries.Fields beginGroup() {
        refuse("is a group, which takes ARRAY<ROW<...>>");
        return name -> null;
    }

    @Override
    public void endGroup() {}

    @Override
    public void invalidText(String validStart) {
        packing.refuseText(path, "the column " + path, validStart);
    }

    final void refuse(String problem) {
        refuse(problem, null);
    }

    final void refuse(String problem, @Nullable String value) {
        packing.refuse(path, reasonFor(problem), value);
    }

    private String reasonFor(String problem) {
        return "the column " + path + " is declared " + type.asSummaryString() + ", but " + problem;
    }

    /** A number, a date or a flag. */
    static final class OfScalar extends CellWriter {
        private final Scalar scalar;

        OfScalar(String path, LogicalType type, Scalar scalar, Packing packing) {
            super(path, type, packing);
            this.scalar = scalar;
        }

        @Override
        public boolean takesInstants() {
            return type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
        }

        @Override
        public void text(byte[] utf8, int offset, int length, boolean joined) {
            if (cell.length() > 0) {
                refuse("has several values, which take an ARRAY");
            } else if (!scalar.pack(utf8, offset, length, cell)) {
                String value = new String(utf8, offset, length, UTF_8);
                refuse("has the value " + Errors.quote(value), value);
            }
        }
    }

    /** Text. Several instances are joined as JSON joins them, so that all formats agree. */
    static final class OfText extends CellWriter {
        private final Scalar.Text text;
        @Nullable private final KeyedHash hash;

        OfText(
                String path,
                LogicalType type,
                Scalar.Text text,
                @Nullable KeyedHash hash,
                Packing packing) {
            super(path, type, packing);
            this.text = text;
            this.hash = hash;
        }

        @Override
        public boolean takesIds() {
            return false;
        }

        @Override
        public void text(byte[] utf8, int offset, int length, boolean joined) {
            if (cell.length() > 0) {
                cell.add(SEPARATOR, 0, SEPARATOR.length);
            }
            text.pack(utf8, offset, length, cell);
        }

        @Override
        void finish() {
            if (hash != null && cell.length() > 0) {
                hash.replace(cell);
            }
            if (!text.fits(cell.array(), 0, cell.length())) {
                refuse("has a longer value", new String(cell.array(), 0, cell.length(), UTF_8));
            }
            super.finish();
        }
    }

    /** A list: the cells of its elements. */
    static final class OfArray extends CellWriter {
        private final CellWriter element;

        OfArray(String path, LogicalType type, CellWriter element, Packing packing) {
            super(path, type, packing);
            this.element = element;
        }

        @Override
        void shownAs(FieldSurvey survey) {
            element.shownAs(survey);
        }

        @Override
        public boolean takesInstants() {
            return element.takesInstants();
        }

        @Override
        public boolean takesIds() {
            return element.takesIds();
        }

        @Override
        public void text(byte[] utf8, int offset, int length, boolean joined) {
            int start = offset;
            int end = offset + length;
            for (int at = offset; joined && at + 1 < end; at++) {
                if (utf8[at] == SEPARATOR[0] && utf8[at + 1] == SEPARATOR[1]) {
                    add(utf8, start, at);
                    start = at + SEPARATOR.length;
                }
            }
            add(utf8, start, end);
        }

        private void add(byte[] utf8, int start, int end) {
            if (end > start) {
                element.text(utf8, start, end - start, false);
            }
            element.flushTo(cell);
        }

        @Override
        public void instance(String descriptor, Map<String, String> ids) {
            element.instance(descriptor, ids);
            element.flushTo(cell);
        }

        @Override
        public Entries.Fields beginGroup() {
            return element.beginGroup();
        }

        @Override
        public void endGroup() {
            element.endGroup();
            element.flushTo(cell);
        }
    }
}
