package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;

import org.apache.flink.util.ExceptionUtils;

import java.io.File;

/** Where the libraries unpack their native code, and where data files are fetched and written. */
final class TemporaryFolder {
    /** A library that can't unpack itself fails without saying why, and for the whole process. */
    private static final long LEAST_FREE_BYTES = 8 << 20;

    private TemporaryFolder() {}

    static void requireRoom() {
        File folder = folder();
        if (folder.getTotalSpace() > 0 && folder.getUsableSpace() < LEAST_FREE_BYTES) {
            throw full();
        }
    }

    /** For a failure of work that writes to this folder alone. */
    static void blameIfFull(Exception failure) {
        if (ExceptionUtils.findThrowableWithMessage(failure, "No space left on device")
                .isPresent()) {
            throw full();
        }
    }

    private static IncrementalLoadException full() {
        return new IncrementalLoadException(
                Kind.UNREACHABLE,
                "The temporary folder %s is full, and a lake's files pass through it. Make room there, or name another with TMPDIR."
                        .formatted(folder()));
    }

    private static File folder() {
        return new File(System.getProperty("java.io.tmpdir"));
    }
}
