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

    public Packing(RowLayout layout, @Nullable String hashSecret, SeparateFields separate) {
        this.layout = layout;
        this.hash = hashSecret == null ? null : new KeyedHash(hashSecret);
        this.separate = separate;
    }

    /** The error waits for the row's end, since the key that it names may come last. */
    void refuse(String path, String reason, @Nullable String value) {
        refuse(path, reason, value, Remedy.CHANGE_TYPE);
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
        int quoted = Math.min(QUOTED_LENGTH, validStart.codePointCount(0, validStart.length()));
        String place =
                hidden
                        ? ""
                        : ", after "
                                + Errors.quote(
                                        validStart.substring(
                                                validStart.offsetByCodePoints(
                                                        validStart.length(), -quoted)));
        refuse(
                path,
                holder + " has " + InvalidText.WHAT + place,
                null,
                Remedy.CORRECT_TEXT_OR_LEAVE_OUT);
    }

    /** What is wrong with the row that has just ended, if anything. The next row starts afresh. */
    @Nullable
    Misfit takeMisfit() {
        Misfit taken = misfit;
        misfit = null;
        return taken;
    }

    public GroupWriter row(String path, RowType type, Set<String> skipped, boolean hashed) {
        CellWriter[] members =
                type.getFields().stream()
                        .map(
                                field ->
                                        column(
                                                path.isEmpty()
                                                        ? field.getName()
                                                        : path + "." + field.getName(),
                                                field.getType(),
                                                hashed))
                        .toArray(CellWriter[]::new);
        return new GroupWriter(path, type, members, skipped, this);
    }

    private CellWriter column(String path, LogicalType type, boolean withinHashed) {
        boolean hashed = withinHashed || layout.isHashed(path);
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
                    path, type, column(path, ((ArrayType) type).getElementType(), hashed), this);
        }
        if (type instanceof RowType) {
            return row(path, (RowType) type, Set.of(), hashed);
        }
        if (type instanceof MapType
                && path.endsWith("." + GroupWriter.IDS)
                && type.getChildren().stream()
                        .allMatch(child -> child.is(LogicalTypeFamily.CHARACTER_STRING))) {
            CellWriter idType =
                    new CellWriter.OfText(
                            path,
                            VarCharType.STRING_TYPE,
                            new Scalar.Text(Integer.MAX_VALUE),
                            null,
                            this);
            return new GroupWriter.OfIds(
                    path,
                    type,
                    idType,
                    column(path, ((MapType) type).getValueType(), hashed),
                    this);
        }
        throw Errors.settings(
                "The column %s is declared %s, which no report field has. Use STRING, a number, BOOLEAN, DATE, TIME, a TIMESTAMP, or ROW and ARRAY of those.",
                path, type.asSummaryString());
    }

    private boolean isSecret(String path) {
        return layout.isHashed(path)
                || layout.hashed.stream().anyMatch(group -> path.startsWith(group + "."));
    }
}
