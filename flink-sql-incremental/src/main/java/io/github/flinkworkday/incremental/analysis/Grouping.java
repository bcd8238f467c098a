package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.plan.Term;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Objects;

/** Columns of a load's table, whose values a changed row of a source names, and how it does. */
@Internal
public final class Grouping {
    /** In the table's order, and in types that hold the values of both tables. */
    public final RowType columns;

    public final List<Term> terms;

    Grouping(RowType columns, List<Term> terms) {
        this.columns = columns;
        this.terms = terms;
    }

    /** Whether the warehouse tells values of this type apart as Flink does. */
    public static boolean takes(LogicalType type) {
        return Values.isOrdered(type)
                || type.isAnyOf(
                        LogicalTypeRoot.BOOLEAN, LogicalTypeRoot.BINARY, LogicalTypeRoot.VARBINARY);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Grouping
                && columns.equals(((Grouping) other).columns)
                && terms.equals(((Grouping) other).terms);
    }

    @Override
    public int hashCode() {
        return Objects.hash(columns, terms);
    }

    @Override
    public String toString() {
        return "(" + String.join(", ", columns.getFieldNames()) + ")";
    }
}
