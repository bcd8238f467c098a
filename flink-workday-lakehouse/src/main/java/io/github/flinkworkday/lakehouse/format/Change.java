package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import org.apache.iceberg.Schema;

import java.io.IOException;
import java.util.List;

/** The next version of a table, which no one sees until it is committed. */
@Internal
public interface Change {
    /** With the ids that new files must have. */
    Schema schema();

    /** The same columns, with the exact types that new files must have. */
    RowType columns();

    String locationOf(String fileName);

    /**
     * Makes files, columns and stamp one version. After an exception it is unknown whether it did.
     *
     * @return false if anyone else has committed first
     */
    boolean commit(List<StoredFile> removed, List<NewFile> added, Stamp stamp) throws IOException;

    /**
     * The same for added files that have just the rows of the removed ones. Readers of changes pass
     * over this version.
     *
     * @param stamp the one that the table has
     */
    boolean commitMove(List<StoredFile> removed, List<NewFile> added, Stamp stamp)
            throws IOException;
}
