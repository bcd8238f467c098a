package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.row.packing.Packing;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.function.SerializableSupplier;

import com.dynatrace.hash4j.hashing.Hashing;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Which fields are read, as which types, and which of them identify and order a row. */
@Internal
public final class RowLayout implements Serializable {
    private static final long serialVersionUID = 1L;

    /** State holds this name, which no field of a report can have. */
    private static final String RAW_CELL = "<raw>";

    public final RowType type;
    public final List<String> key;
    public final List<String> sequence;
    @Nullable public final String cursor;

    /** Whether one more cell follows the columns, with the whole row as JSON. */
    public final boolean withRawRow;

    /** The columns that the request's partition fills, and no field does. */
    public final List<String> partitionColumns;

    public final IdColumns idColumns;
    public final ZoneId zone;
    public final Set<String> hashed;

    /** Declared, but of no use to the query. */
    public final Set<String> skipped;

    /** Fields that the caller knows the report to have beside the columns. */
    public final Set<String> otherFields;

    /** Null if no one was erased. */
    @Nullable public final ErasedPeople erased;

    public RowLayout(
            RowType type,
            List<String> key,
            List<String> sequence,
            @Nullable String cursor,
            ZoneId zone,
            Set<String> hashed) {
        this.type = type;
        this.key = List.copyOf(key);
        this.sequence = List.copyOf(sequence);
        this.cursor = cursor;
        this.zone = zone;
        this.hashed = Set.copyOf(hashed);
        this.skipped = Set.of();
        this.otherFields = Set.of();
        this.withRawRow = false;
        this.partitionColumns = List.of();
        this.idColumns = IdColumns.NONE;
        this.erased = null;
        // Building the columns refuses the types that cannot be read.
        new Packing(this, null, new SeparateFields()).row();
    }

    private RowLayout(
            RowLayout rules,
            RowType type,
            Set<String> skipped,
            Set<String> otherFields,
            boolean withRawRow,
            List<String> partitionColumns,
            IdColumns idColumns,
            @Nullable ErasedPeople erased) {
        this.erased = erased;
        this.partitionColumns = List.copyOf(partitionColumns);
        this.idColumns = idColumns;
        this.type = type;
        this.key = rules.key;
        this.sequence = rules.sequence;
        this.cursor = rules.cursor;
        this.zone = rules.zone;
        this.hashed = rules.hashed;
        this.skipped = Set.copyOf(skipped);
        this.otherFields = Set.copyOf(otherFields);
        this.withRawRow = withRawRow;
    }

    /**
     * Names fields that are left out on purpose, as {@code group.field}. None of them is taken for
     * a column whose name differs only in letter case.
     */
    public RowLayout besides(Set<String> paths) {
        return new RowLayout(
                this, type, skipped, paths, withRawRow, partitionColumns, idColumns, erased);
    }

    public RowLayout partitionedBy(List<String> columns) {
        return new RowLayout(
                this, type, skipped, otherFields, withRawRow, columns, idColumns, erased);
    }

    public RowLayout withIdColumns(IdColumns ids) {
        return new RowLayout(
                this, type, skipped, otherFields, withRawRow, partitionColumns, ids, erased);
    }

    /**
     * Passes over the rows that have one of these hashes, by column. Each must be a scalar that is
     * read.
     */
    public RowLayout passingOver(
            Map<String, Set<String>> hashes, SerializableSupplier<String> secret) {
        return new RowLayout(
                this,
                type,
                skipped,
                otherFields,
                withRawRow,
                partitionColumns,
                idColumns,
                new ErasedPeople(hashes, secret));
    }

    /** The columns that the report's fields fill. */
    public RowType fieldColumns() {
        return new RowType(
                type.getFields().stream()
                        .filter(field -> !partitionColumns.contains(field.getName()))
                        .collect(Collectors.toList()));
    }

    /** The ids of a hashed field are hashed too, since they name the same person. */
    public boolean isHashed(String path) {
        return hashed.stream()
                .anyMatch(field -> path.equals(field) || idColumns.isIdOf(field, path));
    }

    /** Reads only the wanted columns, and those that the rules need. */
    public RowLayout reading(Collection<String> wanted, boolean rawRow) {
        if (rawRow && !hashed.isEmpty()) {
            throw Errors.settings(
                    "The metadata 'raw' would show the values that 'hash-columns' hides. Remove one of the two.");
        }
        List<RowType.RowField> fields = new ArrayList<>();
        Set<String> unused = new HashSet<>();
        for (RowType.RowField field : type.getFields()) {
            String name = field.getName();
            if (wanted.contains(name)
                    || key.contains(name)
                    || sequence.contains(name)
                    || partitionColumns.contains(name)
                    || name.equals(cursor)) {
                fields.add(field);
            } else {
                unused.add(name);
            }
        }
        RowType read = new RowType(fields);
        return new RowLayout(
                this, read, unused, otherFields, rawRow, partitionColumns, idColumns, erased);
    }

    /** Tells rows that were stored under other columns from those of today. */
    public long fingerprint() {
        return Hashing.xxh3_64().hashCharsToLong(type.asSerializableString() + withRawRow);
    }

    /** The name and type of each cell of a row. */
    public RowType cells() {
        List<RowType.RowField> cells = new ArrayList<>(type.getFields());
        if (withRawRow) {
            cells.add(new RowType.RowField(RAW_CELL, VarCharType.STRING_TYPE));
        }
        return new RowType(cells);
    }

    /** Names and types of the columns, for telling whether stored keys can still be compared. */
    public String describe(List<String> columns) {
        return columns.stream().map(this::describe).collect(Collectors.joining(", ", "(", ")"));
    }

    private String describe(String column) {
        LogicalType nullable = type.getTypeAt(type.getFieldIndex(column)).copy(true);
        return column + " " + nullable.asSummaryString() + (isHashed(column) ? " hashed" : "");
    }

    public int[] positions(List<String> columns) {
        return columns.stream().mapToInt(type::getFieldIndex).toArray();
    }
}
