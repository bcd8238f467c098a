package io.github.flinkworkday.incremental.job;

import io.github.flinkworkday.incremental.value.Storable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.utils.DataTypeUtils;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Takes a feed's number and a row, and returns the number. It checks the row's text on the way,
 * since Flink turns half a character into a question mark when it sends the row on to the writer.
 */
@Internal
public final class TextCheck extends ScalarFunction {
    public static final String NAME = "incrementalTextCheck";
    private static final long serialVersionUID = 1L;

    private final RowType type;
    private final ArrayList<String> key;
    private transient @Nullable Consumer<RowData> check;

    public TextCheck(RowType type, List<String> key) {
        this.type = type;
        this.key = new ArrayList<>(key);
    }

    public static boolean hasText(LogicalType type) {
        return LogicalTypeChecks.hasNested(
                type, part -> part.is(LogicalTypeFamily.CHARACTER_STRING));
    }

    public Object eval(Object... arguments) {
        if (check == null) {
            check = Storable.textCheck(type, key);
        }
        check.accept(GenericRowData.of(Arrays.copyOfRange(arguments, 1, arguments.length)));
        return arguments[0];
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
        List<DataType> arguments = new ArrayList<>(List.of(DataTypes.INT()));
        type.getChildren()
                .forEach(
                        field -> arguments.add(DataTypeUtils.toInternalDataType(field.copy(true))));
        return TypeInference.newBuilder()
                .inputTypeStrategy(
                        InputTypeStrategies.explicitSequence(arguments.toArray(new DataType[0])))
                .outputTypeStrategy(TypeStrategies.explicit(DataTypes.INT()))
                .build();
    }
}
