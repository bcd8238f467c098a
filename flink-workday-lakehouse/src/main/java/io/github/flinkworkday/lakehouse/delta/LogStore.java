package io.github.flinkworkday.lakehouse.delta;

import io.delta.kernel.utils.FileStatus;
import org.apache.iceberg.io.FileIO;

import java.io.IOException;
import java.util.List;

/** What Delta's log needs of its storage beyond reading and writing files. */
interface LogStore {
    FileIO io();

    /** The files of a folder whose names are not before the given one, in order. */
    List<FileStatus> filesFrom(String folder, String name) throws IOException;

    List<String> foldersIn(String folder) throws IOException;

    /**
     * Creates a whole file, or throws {@code FileAlreadyExistsException}. Of two rivals one wins.
     */
    void putIfAbsent(String location, byte[] content) throws IOException;
}
