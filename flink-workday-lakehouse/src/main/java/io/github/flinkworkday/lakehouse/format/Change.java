package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

import org.apache.iceberg.Schema;

import java.io.IOException;
import java.util.List;

/** The next version of a table, which no one sees until it is committed. */
@Internal
public interface Change {
    /** With the ids that new files must have. */
    Schema schema();

    String locationOf(String fileName);

    /**
     * Makes files, columns and stamp one version. After an exception it is unknown whether it did.
     *
     * @param movesRowsOnly whether the added files have just the rows of the removed ones
     * @return false if anyone else has committed first
     */
    boolean commit(
            List<StoredFile> removed, List<NewFile> added, Stamp stamp, boolean movesRowsOnly)
            throws IOException;
}
