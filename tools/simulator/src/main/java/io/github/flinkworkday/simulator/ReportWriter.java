package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;

/** What the formats share: the walk over a row's fields, and the text of a value. */
abstract class ReportWriter {
    private static final int MEMO_SLOTS = 4096;
    private static final int MEMO_FROM_ROW = 256;

    final ByteSink buffer = new ByteSink();
    final Layout layout;
    private final List<Column> columns;
    private final MomentFormat moments;
    private final Memo[] memos;
    private final int[] positions;
    private List<String> positionsFor = List.of();
    private long rowsWritten;

    ReportWriter(Layout layout, List<Column> columns) {
        this.layout = layout;
        this.columns = columns;
        this.moments = new MomentFormat(layout.has(Quirk.OPTIONAL_MILLISECONDS));
        this.memos = new Memo[columns.size()];
        this.positions = new int[columns.size()];
        Arrays.fill(positions, -1);
    }

    static ReportWriter of(Layout layout) {
        return switch (layout.format()) {
            case JSON -> new JsonWriter(layout);
            case XML, SIMPLE_XML -> new XmlWriter(layout);
            case CSV -> new CsvWriter(layout);
        };
    }

    abstract void begin(boolean empty);

    abstract void beginRow();

    abstract boolean writesEmptyFields();

    /** Comes before each field of a row but the first. */
    abstract void separator();

    abstract void field(Column column, @Nullable Object value);

    abstract void endRow();

    abstract void end(boolean empty);

    final long rowsWritten() {
        return rowsWritten;
    }

    final void row(ReportRow row) {
        if (row.names != positionsFor) {
            locateFields(row.names);
        }
        if (rowsWritten == MEMO_FROM_ROW) {
            Arrays.setAll(memos, column -> new Memo());
        }
        beginRow();
        boolean writesEmpty = writesEmptyFields();
        boolean first = true;
        for (int i = 0; i < positions.length; i++) {
            Object value = positions[i] < 0 ? null : row.values[positions[i]];
            if (value == null && !writesEmpty) {
                continue;
            }
            if (!first) {
                separator();
            }
            first = false;
            if (value != null && memos[i] != null && memos[i].credit > 0) {
                memos[i].write(columns.get(i), value);
            } else {
                field(columns.get(i), value);
            }
        }
        endRow();
        rowsWritten++;
    }

    private void locateFields(List<String> names) {
        for (int i = 0; i < positions.length; i++) {
            String name = columns.get(i).name();
            positions[i] = layout.hiddenColumns().contains(name) ? -1 : names.indexOf(name);
        }
        positionsFor = names;
    }

    final String text(Object value) {
        if (value instanceof String text) {
            return text;
        }
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        if (value instanceof Instant moment) {
            return moments.format(moment);
        }
        if (value instanceof LocalDate day
                && (layout.format() == Format.XML || layout.has(Quirk.DATES_WITH_OFFSET))) {
            return day + day.atStartOfDay(TypedValues.PACIFIC).getOffset().getId();
        }
        return TypedValues.text(value);
    }

    /** The bytes of a column's recent values. Gives up on a column whose values don't repeat. */
    private final class Memo {
        private final Object[] values = new Object[MEMO_SLOTS];
        private final byte[][] bytes = new byte[MEMO_SLOTS][];
        private long credit = MEMO_SLOTS;

        void write(Column column, Object value) {
            int slot = System.identityHashCode(value) & (MEMO_SLOTS - 1);
            if (values[slot] == value) {
                credit++;
                buffer.add(bytes[slot]);
                return;
            }
            credit--;
            int start = buffer.position();
            field(column, value);
            values[slot] = value;
            bytes[slot] = buffer.copyFrom(start);
        }
    }
}
