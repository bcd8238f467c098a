package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.row.Misfit;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.SeparateFields;
import io.github.flinkworkday.connector.row.cell.KeyedHash;
import io.github.flinkworkday.connector.row.cell.Scalar;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Builds the columns for a row type, and holds the first thing wrong with the current row. */
@Internal
public final class Packing {
    private static final int QUOTED_LENGTH = 40;

    final SeparateFields separate;

    /** The fields that fill a column whose name has another letter case. */
    final Set<String> caseVariants = new HashSet<>();

    final RowLayout layout;
    @Nullable private final KeyedHash hash;
    @Nullable private Misfit misfit;
    private boolean misfitIsMissingValue;

    public Packing(RowLayout layout, @Nullable String hashSecret, SeparateFields separate) {
        this.layout = layout;
        this.hash = hashSecret == null ? null : new KeyedHash(hashSecret);
        this.separate = separate;
    }

    /** The error waits for the row's end, since the key that it names may come last. */
    void refuse(String path, String reason, @Nullable String value) {
        refuse(path, reason, value, Remedy.CHANGE_TYPE);
    }

    /** A column that is NOT NULL has no value. */
    void refuseMissing(String path, String reason) {
        misfitIsMissingValue |= misfit == null;
        refuse(path, reason, null);
    }

    /** Whether the first thing wrong with the row is a value that it has. */
    boolean hasBadValue() {
        return misfit != null && !misfitIsMissingValue;
    }

    private void refuse(String path, String reason, @Nullable String value, Remedy remedy) {
        if (misfit == null) {
            misfit = new Misfit(path, reason, isSecret(path) ? null : value, remedy);
        }
        misfit.columnsAtFault.add(path);
    }

    /**
     * @param holder what the text would be loaded into
     */
    void refuseText(String path, String holder, String validStart) {
        boolean hidden = validStart.isEmpty() || isSecret(path);
        String place = hidden ? "" : ", after " + Errors.quote(endOf(validStart));
        String reason = holder + " has " + InvalidText.WHAT + place;
        refuse(path, reason, null, Remedy.CORRECT_TEXT_OR_LEAVE_OUT);
    }

    private static String endOf(String text) {
        int characters = Math.min(QUOTED_LENGTH, text.codePointCount(0, text.length()));
        return text.substring(text.offsetByCodePoints(text.length(), -characters));
    }

    /** What is wrong with the row that has just ended, if anything. The next row starts afresh. */
    @Nullable
    Misfit takeMisfit() {
        Misfit taken = misfit;
        misfit = null;
        misfitIsMissingValue = false;
        return taken;
    }

    /** The writer of a whole row. An error if a column's type cannot be read. */
    public GroupWriter row() {
        return new GroupWriter(
                "", layout.type, members("", layout.type, layout::isHashed), layout.skipped, this);
    }

    private CellWriter[] members(String prefix, RowType group, Predicate<String> isHashed) {
        return group.getFields().stream()
                .map(field -> column(prefix + field.getName(), field.getType(), isHashed))
                .toArray(CellWriter[]::new);
    }

    private CellWriter column(String path, LogicalType type, Predicate<String> isHashed) {
        boolean hashed = isHashed.test(path);
        Scalar scalar = Scalar.of(type, layout.zone);
        if (scalar instanceof Scalar.Text) {
            return new CellWriter.OfText(
                    path, type, (Scalar.Text) scalar, hashed ? hash : null, this);
        }
        if (scalar != null && hashed) {
            throw Errors.settings(
                    "'hash-columns' covers %s, which is %s. A hash is text: declare it STRING.",
                    path, type.asSummaryString());
        }
        if (scalar != null) {
            return new CellWriter.OfScalar(path, type, scalar, this);
        }
        if (type instanceof ArrayType
                && !(((ArrayType) type).getElementType() instanceof ArrayType)) {
            return new CellWriter.OfArray(
                    path, type, column(path, ((ArrayType) type).getElementType(), isHashed), this);
        }
        if (type instanceof RowType) {
            RowType group = (RowType) type;
            Predicate<String> ofMembers = hashed ? member -> true : isHashed;
            return new GroupWriter(
                    path, group, members(path + ".", group, ofMembers), Set.of(), this);
        }
        if (holdsIds(path, type)) {
            Scalar.Text anyText = new Scalar.Text(Integer.MAX_VALUE);
            CellWriter idType =
                    new CellWriter.OfText(path, VarCharType.STRING_TYPE, anyText, null, this);
            CellWriter id = column(path, ((MapType) type).getValueType(), isHashed);
            return new GroupWriter.OfIds(path, type, idType, id, this);
        }
        throw Errors.settings(
                "The column %s is declared %s, which no report field has. Use STRING, a number, BOOLEAN, DATE, TIME, a TIMESTAMP, or ROW and ARRAY of those.",
                path, type.asSummaryString());
    }

    private static boolean holdsIds(String path, LogicalType type) {
        boolean ofText =
                type.getChildren().stream()
                        .allMatch(child -> child.is(LogicalTypeFamily.CHARACTER_STRING));
        return type instanceof MapType && path.endsWith("." + GroupWriter.IDS) && ofText;
    }

    /** Whether the field is hashed, or lies within a group that is. */
    private boolean isSecret(String path) {
        return layout.isHashed(path)
                || layout.hashed.stream().anyMatch(group -> path.startsWith(group + "."));
    }
}
