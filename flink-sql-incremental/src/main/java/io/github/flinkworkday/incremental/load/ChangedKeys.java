package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.InputGroup;
import org.apache.flink.table.functions.ScalarFunction;

import javax.annotation.Nullable;

import java.util.Optional;

/**
 * A condition that lets a source leave out the keys that a scratch table lacks. A table of the same
 * warehouse takes it as a filter and looks the keys up. For any other source it is always true.
 */
@Internal
public final class ChangedKeys extends ScalarFunction {
    /** Without underscores, which the planner drops when it hands a filter to a source. */
    static final String NAME = "incrementalChangedKeys";

    private static final long serialVersionUID = 1L;

    private final Warehouse warehouse;
    private final String query;

    ChangedKeys(Warehouse warehouse, String query) {
        this.warehouse = warehouse;
        this.query = query;
    }

    /** The query for the keys, if that warehouse has them. */
    public Optional<String> queryIn(Warehouse other) {
        return warehouse.equals(other) ? Optional.of(query) : Optional.empty();
    }

    public boolean eval(@DataTypeHint(inputGroup = InputGroup.ANY) @Nullable Object key) {
        return true;
    }
}
