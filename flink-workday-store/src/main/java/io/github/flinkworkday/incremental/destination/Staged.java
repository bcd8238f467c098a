package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.table.data.RowData;

import java.util.List;
import java.util.function.Consumer;

/** Rows that wait for a commit. Closing discards them. */
@Internal
public interface Staged extends AutoCloseable {
    /** Takes the rows of one bounded job, at any parallelism. That job fails if it is restarted. */
    Sink<RowData> sink();

    /** In place of {@link #sink}, for a job that runs in other processes. */
    default Sink<RowData> remoteSink() {
        return sink();
    }

    /** Adds a few rows from this process, after the job has ended. */
    void add(List<RowData> rows);

    /**
     * Up to so many keys, as text and in order, of which there are different rows with one sequence
     * value.
     */
    List<String> conflictingKeys(Merge merge, int limit);

    /** Those of the columns that have a value in a stored row which the merge would reach. */
    List<String> filledInTable(List<String> columns, Merge merge);

    /**
     * Hands over each way in which the table differs from these rows.
     *
     * @param merge gives the key, the winner among rows of one key, and the helper columns. A row
     *     that is alive only is neither missing nor different, and keeps its key from being extra.
     *     A stored row that the commit may not replace is not different.
     * @param scope the stored rows that can be extra
     * @return how many rows were compared
     */
    long differences(Merge merge, Scope scope, Consumer<Difference> receiver);

    /** After a commit or a comparison: how many rows lost to a later version of their key. */
    long superseded();

    /** Whether a row to load has this key, whose values are given as SQL casts them to text. */
    boolean hasKey(Merge merge, List<String> values);

    @Override
    void close();
}
