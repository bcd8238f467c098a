package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps other accounts out of new files and folders. The umask decides what the group gets. What
 * exists already keeps its mode.
 */
@Internal
public final class PrivateFiles {
    private static final Set<PosixFilePermission> ALL_BUT_OTHERS =
            PosixFilePermissions.fromString("rwxrwx---");

    private PrivateFiles() {}

    /** For a new file that a library has made, before anything is put into it. */
    public static void closeToOthers(Path file) throws IOException {
        if (hasMode(file)) {
            Set<PosixFilePermission> mode = new HashSet<>(Files.getPosixFilePermissions(file));
            mode.retainAll(ALL_BUT_OTHERS);
            Files.setPosixFilePermissions(file, mode);
        }
    }

    /**
     * Creates a folder unless it exists. Missing folders above it follow the umask, as does what is
     * later put into it.
     */
    public static Path createFolder(Path folder) throws IOException {
        Path parent = folder.toAbsolutePath().normalize().getParent();
        if (parent != null && !Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
        if (Files.isDirectory(folder)) {
            return folder;
        }
        return hasMode(folder)
                ? Files.createDirectories(
                        folder, PosixFilePermissions.asFileAttribute(ALL_BUT_OTHERS))
                : Files.createDirectories(folder);
    }

    private static boolean hasMode(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
