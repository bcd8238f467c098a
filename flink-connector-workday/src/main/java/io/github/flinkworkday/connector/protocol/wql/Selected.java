package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.row.decoder.XmlReport;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;

/** An item of a SELECT: a field, a field with related ones in braces, or an aggregate. */
final class Selected implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Its key in a row. */
    final String name;

    /** Empty for {@code COUNT()}. */
    final String field;

    /** The aggregate in capitals, or empty. */
    final String function;

    final List<Selected> members;

    /** All before the {@code AS}. */
    final String expression;

    private Selected(
            String name, String field, String function, List<Selected> members, String expression) {
        this.name = name;
        this.field = field;
        this.function = function;
        this.members = List.copyOf(members);
        this.expression = expression;
    }

    static Selected field(String alias) {
        return new Selected(alias, alias, "", List.of(), alias);
    }

    static Selected related(String alias, List<Selected> members) {
        return new Selected(alias, alias, "", members, alias + "{" + join(members) + "}");
    }

    /**
     * @param argument what stands in the brackets, which ends with the field
     */
    static Selected aggregate(String function, String field, String argument) {
        return new Selected("", field, function, List.of(), function + "(" + argument + ")");
    }

    static String join(List<Selected> items) {
        return items.stream().map(Selected::toString).collect(Collectors.joining(", "));
    }

    Selected as(String newName) {
        return new Selected(newName, field, function, members, expression);
    }

    boolean isPlain() {
        return function.isEmpty() && members.isEmpty();
    }

    /** Whether a column has this item's value, or its currency. */
    boolean fills(String column) {
        return column.equalsIgnoreCase(name)
                || column.equalsIgnoreCase(name + XmlReport.CURRENCY_SUFFIX);
    }

    @Override
    public String toString() {
        return name.equals(field) && function.isEmpty() ? expression : expression + " AS " + name;
    }
}
