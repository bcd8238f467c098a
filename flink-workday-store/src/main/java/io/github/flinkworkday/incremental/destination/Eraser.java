package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Takes values out of a destination for good, in two steps: first out of the tables, then off the
 * disk. Each step can be repeated. A table's tracked changes go with it.
 */
@Internal
public interface Eraser {
    /**
     * Before a column's name, a property that says who was erased by that column. After a table's
     * first commit only an eraser changes it: it outlasts commits, and follows the column to a new
     * name.
     */
    String ERASED = "erased.";

    /**
     * A property that {@link #hide} sets, to the columns it has hashed. They are not hashed twice.
     */
    String HIDDEN = "hidden-columns";

    /** How many rows {@link #erase} would delete. It refuses the same columns. */
    ErasedRows count(TableName table, Person person);

    /**
     * Deletes the person's rows, live or not, and edits the properties in the same commit. A table
     * that has none of the person's columns loses all of its tracked changes.
     */
    ErasedRows erase(TableName table, Person person, UnaryOperator<Map<String, String>> properties);

    /** Drops and hashes columns, and edits the properties in the same commit. */
    void hide(
            TableName table, HiddenColumns columns, UnaryOperator<Map<String, String>> properties);

    void editProperties(TableName table, UnaryOperator<Map<String, String>> edit);

    /**
     * Removes from the disk all that these tables no longer hold, and what failed loads left.
     * Nothing else of this process may have the destination open. Tables that don't exist are
     * passed over.
     *
     * @return a sentence for each place that may still have such bytes
     */
    List<String> wipe(Collection<TableName> tables);
}
