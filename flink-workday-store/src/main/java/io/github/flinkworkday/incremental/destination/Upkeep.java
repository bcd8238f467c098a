package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

/** What maintaining a table did. */
@Internal
public final class Upkeep {
    public final int dataFilesBefore;
    public final int dataFilesAfter;

    /** Of all kinds: data, metadata and leftovers. */
    public final int deletedFiles;

    public Upkeep(int dataFilesBefore, int dataFilesAfter, int deletedFiles) {
        this.dataFilesBefore = dataFilesBefore;
        this.dataFilesAfter = dataFilesAfter;
        this.deletedFiles = deletedFiles;
    }
}
