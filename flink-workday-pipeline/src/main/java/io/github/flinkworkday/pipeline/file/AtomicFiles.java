package io.github.flinkworkday.pipeline.file;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;

/** Replaces a file so that a reader sees all of the old text or all of the new. */
@Internal
public final class AtomicFiles {
    private AtomicFiles() {}

    /** A link is followed, and the file keeps its permissions. */
    public static void write(Path path, String text) throws IOException {
        Path file = Files.exists(path) ? path.toRealPath() : path;
        Path next =
                file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID() + ".tmp");
        try {
            Files.createFile(next);
            if (Files.exists(file)
                    && Files.getFileAttributeView(file, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(next, Files.getPosixFilePermissions(file));
            }
            Files.move(Files.writeString(next, text), file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(next);
        }
    }
}
