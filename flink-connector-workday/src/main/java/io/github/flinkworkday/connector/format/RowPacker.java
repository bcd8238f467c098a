package io.github.flinkworkday.connector.format;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

/** Packs the entries of one response, and stops at the first that does not fit its columns. */
@Internal
public final class RowPacker implements Entries {
    private final RowLayout layout;
    private final Consumer<PackedRow> receiver;
    private final Packing packing;
    private final GroupColumn columns;
    private final PackedRow row;
    private final FieldTree fields = new FieldTree();
    @Nullable private RawRow raw;
    private long count;

    /** Waits for the document's end, which may show that a stand-in is to blame. */
    @Nullable private WorkdayException heldError;

    /** The receiver must be done with each row when it returns. */
    public RowPacker(RowLayout layout, @Nullable String hashSecret, Consumer<PackedRow> receiver) {
        this(layout, hashSecret, new SeparateFields(), receiver);
    }

    /**
     * @param separate what earlier responses have shown, to which this one adds
     */
    public RowPacker(
            RowLayout layout,
            @Nullable String hashSecret,
            SeparateFields separate,
            Consumer<PackedRow> receiver) {
        layout.otherFields.forEach(separate::add);
        this.layout = layout;
        this.receiver = receiver;
        this.packing =
                new Packing(
                        layout,
                        layout.hashed.isEmpty() ? null : requireNonNull(hashSecret),
                        separate);
        this.columns = packing.row("", layout.type, layout.skipped, false);
        this.row = new PackedRow(layout);
        columns.shownAs(new FieldSurvey(fields));
    }

    /**
     * The fields that filled a column whose name has another letter case. If one proves to be
     * separate, neither the rows nor an error of this response count.
     */
    public Set<String> standIns() {
        return Set.copyOf(packing.standIns);
    }

    /**
     * The fields that the response has shown so far, declared or not. One that fills a column has
     * that column's name.
     */
    public FieldTree fields() {
        return fields;
    }

    @Override
    public boolean recognizes(List<String> header) {
        Map<String, String> matched = CsvHeader.match(header, layout, packing.separate);
        columns.expect(matched);
        return !matched.isEmpty() || (layout.type.getFieldCount() == 0 && layout.skipped.isEmpty());
    }

    @Override
    public Fields beginEntry() {
        count++;
        columns.cell.clear();
        raw = layout.withRawRow ? new RawRow(columns, packing) : null;
        return raw != null ? raw : columns;
    }

    @Override
    public void endEntry() {
        try {
            if (heldError == null) {
                handOver();
            } else {
                columns.endGroup();
            }
        } catch (WorkdayException e) {
            if (packing.standIns.isEmpty()) {
                throw e;
            }
            heldError = e;
        }
    }

    @Override
    public void endReport() {
        if (heldError != null) {
            throw heldError;
        }
    }

    @Override
    public String describeEntry() {
        columns.endGroup();
        row.pointTo(columns.cell.array(), columns.cell.length());
        return describeRow();
    }

    private String describeRow() {
        return layout.key.isEmpty() || row.missingKeyColumn() != null
                ? "row " + count + " of the response"
                : "the row with " + row.describeKey();
    }

    private void handOver() {
        columns.endGroup();
        if (raw != null) {
            byte[] json = raw.toJson();
            columns.cell.addCell(json, 0, json.length);
        }
        row.pointTo(columns.cell.array(), columns.cell.length());
        String missing = row.missingKeyColumn();
        String problem = packing.problem();
        if (missing != null && (problem == null || problem.endsWith("has no value"))) {
            throw Errors.data(
                            "Row %d of the response (%s) has no value for the key column %s.%s",
                            count,
                            row.describeKey(),
                            missing,
                            fields.children().containsKey(missing)
                                    ? ""
                                    : Errors.didYouMean(missing, undeclared()))
                    .inColumn(missing)
                    .withRemedy(Remedy.CHOOSE_COMPLETE_KEY);
        }
        if (problem != null) {
            throw packing.errorIn(describeRow());
        }
        receiver.accept(row);
    }

    private Set<String> undeclared() {
        Set<String> names = new HashSet<>(fields.children().keySet());
        layout.type.getFieldNames().forEach(names::remove);
        return names;
    }
}
