package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

import org.apache.iceberg.io.FileIO;

import java.io.IOException;
import java.util.UUID;

/** A table's folder, without a last slash, and the access to it. */
@Internal
public record Storage(FileIO io, String location) {
    /**
     * For rows on their way from a cluster. Engines pass over names that start with an underscore.
     */
    public String stagingFolder() {
        return location + "/_staging/";
    }

    /** For the signs of life of running processes. */
    public String claimsFolder() {
        return location + "/_claims/";
    }

    /** Writes a file, and deletes it again. */
    public void requireWritable() throws IOException {
        String probe = stagingFolder() + UUID.randomUUID();
        io.newOutputFile(probe).createOrOverwrite().close();
        io.deleteFile(probe);
    }

    /** Engines spell one folder in several ways, but agree on a file's name. */
    public static String nameOf(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
