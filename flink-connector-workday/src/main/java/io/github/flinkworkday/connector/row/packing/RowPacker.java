package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.Misfit;
import io.github.flinkworkday.connector.row.PackedRow;
import io.github.flinkworkday.connector.row.PartitionCells;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.SeparateFields;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;

import static java.util.Objects.requireNonNull;

/** Packs the entries of one response, and stops at the first that does not fit its columns. */
@Internal
public final class RowPacker implements Entries {
    private final RowLayout layout;
    private final Consumer<PackedRow> receiver;
    private final Packing packing;
    private final GroupWriter columns;
    private final PackedRow row;
    private final FieldTree fields = new FieldTree();
    private final int[] partitionColumns;
    private final Predicate<PackedRow> isErased;
    private byte[][] partitionCells = new byte[0][];
    @Nullable private BiConsumer<PackedRow, Misfit> misfits;
    @Nullable private RawRow raw;
    private long count;

    /**
     * Thrown only at the document's end, since a later row may show that the value came from a
     * field with another letter case, which does not belong in that column.
     */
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
        String secret = layout.hashed.isEmpty() ? null : requireNonNull(hashSecret);
        this.packing = new Packing(layout, secret, separate);
        this.columns = packing.row();
        this.partitionColumns = layout.positions(layout.partitionColumns);
        this.row = new PackedRow(layout);
        this.isErased = layout.erased == null ? anyone -> false : layout.erased.among(layout);
        columns.shownAs(new FieldSurvey(fields));
    }

    /** Gives the partition columns of every row these values. */
    public void fillPartitionColumns(List<String> values) {
        List<String> names = layout.partitionColumns;
        partitionCells = new byte[names.size()][];
        Arrays.setAll(
                partitionCells, i -> PartitionCells.pack(layout, names.get(i), values.get(i)));
    }

    /** Hands a row that does not fit to this receiver, and goes on. */
    public void setAside(BiConsumer<PackedRow, Misfit> misfitReceiver) {
        misfits = misfitReceiver;
    }

    @Override
    public IdColumns idColumns() {
        return layout.idColumns;
    }

    /**
     * The fields that filled a column whose name has another letter case. If one proves to be
     * separate, neither the rows nor an error of this response count.
     */
    public Set<String> caseVariants() {
        return Set.copyOf(packing.caseVariants);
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
        return !matched.isEmpty()
                || (layout.fieldColumns().getFieldCount() == 0 && layout.skipped.isEmpty());
    }

    @Override
    public Fields beginEntry() {
        count++;
        columns.cell.clear();
        for (int i = 0; i < partitionCells.length; i++) {
            columns.fill(partitionColumns[i], partitionCells[i]);
        }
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
            if (packing.caseVariants.isEmpty()) {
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
        return layout.key.isEmpty() || row.missingKeyColumn() != null || isErased.test(row)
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
        // A bad value may be why the key is missing, and is then the one to name.
        boolean hasBadValue = packing.hasBadValue();
        Misfit misfit = packing.takeMisfit();
        if (isErased.test(row)) {
            return;
        }
        if (missing != null && !hasBadValue) {
            if (misfits == null) {
                throw withoutKey(missing);
            }
            String reason = "the key column " + missing + " has no value";
            Misfit keyless = new Misfit(missing, reason, null, Remedy.CHOOSE_COMPLETE_KEY);
            keyless.columnsAtFault.addAll(misfit == null ? Set.of() : misfit.columnsAtFault);
            misfit = keyless;
        }
        if (misfit == null) {
            receiver.accept(row);
        } else if (misfits != null) {
            misfits.accept(row, misfit);
        } else {
            throw Errors.data(
                            "In %s, %s. Nothing is rounded, cut or left out.",
                            describeRow(), misfit.reason)
                    .inColumn(misfit.column)
                    .withRemedy(misfit.remedy);
        }
    }

    private WorkdayException withoutKey(String missing) {
        boolean shown = fields.children().containsKey(missing);
        String hint = shown ? "" : Errors.didYouMean(missing, undeclared());
        return Errors.data(
                        "Row %d of the response (%s) has no value for the key column %s.%s",
                        count, row.describeKey(), missing, hint)
                .inColumn(missing)
                .withRemedy(Remedy.CHOOSE_COMPLETE_KEY);
    }

    private Set<String> undeclared() {
        Set<String> names = new HashSet<>(fields.children().keySet());
        layout.type.getFieldNames().forEach(names::remove);
        return names;
    }
}
