package io.github.flinkworkday.connector.format;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.List;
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

    /** The receiver must be done with each row when it returns. */
    public RowPacker(RowLayout layout, @Nullable String hashSecret, Consumer<PackedRow> receiver) {
        this.layout = layout;
        this.receiver = receiver;
        this.packing =
                new Packing(layout, layout.hashed.isEmpty() ? null : requireNonNull(hashSecret));
        this.columns = packing.row("", layout.type, layout.skipped, false);
        this.row = new PackedRow(layout);
        columns.shownAs(new FieldSurvey(fields));
    }

    /** The fields that the response has shown so far, declared or not. */
    public FieldTree fields() {
        return fields;
    }

    @Override
    public boolean recognizes(List<String> header) {
        return (layout.type.getFieldCount() == 0 && layout.skipped.isEmpty())
                || header.stream()
                        .anyMatch(
                                name ->
                                        layout.type.getFieldIndex(name) >= 0
                                                || layout.skipped.contains(name));
    }

    @Override
    public Fields beginEntry() {
        columns.cell.clear();
        raw = layout.withRawRow ? new RawRow(columns) : null;
        return raw != null ? raw : columns;
    }

    @Override
    public void endEntry() {
        count++;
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
            throw Errors.data(
                            "In %s, %s. Nothing is rounded, cut or left out.",
                            layout.key.isEmpty()
                                    ? "row " + count + " of the response"
                                    : "the row with " + row.describeKey(),
                            problem)
                    .inColumn(packing.columnAtFault())
                    .withRemedy(Remedy.CHANGE_TYPE);
        }
        receiver.accept(row);
    }

    private Set<String> undeclared() {
        Set<String> names = new HashSet<>(fields.children().keySet());
        layout.type.getFieldNames().forEach(names::remove);
        return names;
    }
}
