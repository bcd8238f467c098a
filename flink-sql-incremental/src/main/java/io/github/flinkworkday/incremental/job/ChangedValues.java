package io.github.flinkworkday.incremental.job;

import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.ScalarFunction;

import javax.annotation.Nullable;

import java.util.Optional;

/**
 * A condition that lets a source leave out the rows of groups that have not changed. A table of the
 * same warehouse takes it as a filter, and looks the values up. For any other source it is always
 * true.
 */
@Internal
public final class ChangedValues extends ScalarFunction {
    /** Without underscores, which the planner drops when it hands a filter to a source. */
    public static final String NAME = "incrementalChangedValues";

    private static final long serialVersionUID = 1L;

    private final Warehouse warehouse;
    private final String query;

    public ChangedValues(Warehouse warehouse, String query) {
        this.warehouse = warehouse;
        this.query = query;
    }

    /** The query for the values, as the column {@code v}, if that warehouse has them. */
    public Optional<String> queryIn(Warehouse other) {
        return warehouse.equals(other) ? Optional.of(query) : Optional.empty();
    }

    public boolean eval(@DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object value) {
        return true;
    }
}
