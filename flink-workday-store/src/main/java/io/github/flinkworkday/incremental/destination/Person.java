package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;

/** The rows that have any of some values in any of some columns. No message may show the values. */
@Internal
public final class Person {
    /** As the table spells them. */
    public final List<String> columns;

    private final List<String> values;

    public Person(List<String> columns, List<String> values) {
        this.columns = List.copyOf(columns);
        this.values = List.copyOf(values);
    }

    /** The values that a column of this type can have, each as its {@link #plainText}. */
    public List<String> valuesFor(LogicalType type) {
        return values.stream()
                .filter(value -> !isNumeric(type) || value.matches("[+-]?\\d+(\\.\\d+)?"))
                .map(value -> plainText(value, type))
                .collect(Collectors.toList());
    }

    /** A number without the zeros that a type adds or a person types; any other value as it is. */
    public static String plainText(String value, LogicalType type) {
        return isNumeric(type) ? new BigDecimal(value).stripTrailingZeros().toPlainString() : value;
    }

    private static boolean isNumeric(LogicalType type) {
        return type.is(LogicalTypeFamily.EXACT_NUMERIC);
    }
}
