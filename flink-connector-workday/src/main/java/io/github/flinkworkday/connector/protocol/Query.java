package io.github.flinkworkday.connector.protocol;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.Optional;

/**
 * A source that is a query: it names its own fields, takes the bounds of a window as conditions,
 * and answers in pages.
 */
@Internal
public interface Query {
    /** The names under which a request's prompts bound a column. */
    final class Bounds {
        public final String first;
        public final String last;

        /** A request with this prompt, whatever its value, also has the rows without a value. */
        public final String undated;

        public Bounds(String column) {
            this.first = column + " >=";
            this.last = column + " <=";
            this.undated = column + " is empty";
        }
    }

    /** The alias of what it reads. */
    String dataSource();

    /** The column that holds one of the data source's fields, row by row. */
    Optional<String> columnOf(String field);

    /** Refuses a column that the query does not fill. */
    void requireSelected(RowType columns);

    /** Whether {@link #boundsOf} has bounds for a column. */
    boolean takesCursor(String column);

    /** Refuses a cursor that the WHERE can't bound, and what {@link #requireWindows} does. */
    Bounds boundsOf(String column);

    /**
     * Refuses a cursor whose windows would not add up to the query's result.
     *
     * @param column null for a cursor that is no column
     */
    void requireWindows(@Nullable String column);

    /** Refuses to be cut by a parameter, if the parts would not add up to the query's result. */
    void requireDivisible();
}
