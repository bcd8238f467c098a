package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

import org.apache.iceberg.io.FileIO;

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

    /** Engines spell one folder in several ways, but agree on a file's name. */
    public static String nameOf(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
