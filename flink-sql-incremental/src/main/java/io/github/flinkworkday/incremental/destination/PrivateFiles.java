package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Creates files and folders that give other accounts nothing. The umask decides what the group
 * gets. What exists already keeps its mode.
 */
@Internal
public final class PrivateFiles {
    private PrivateFiles() {}

    /** Creates an empty file, and returns false if the path exists already. */
    public static boolean createFile(Path file) throws IOException {
        try {
            Files.createFile(file, atMost("rw-rw----", file));
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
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
        return Files.isDirectory(folder)
                ? folder
                : Files.createDirectories(folder, atMost("rwxrwx---", folder));
    }

    private static FileAttribute<?>[] atMost(String mode, Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
                }
                : new FileAttribute<?>[0];
    }
}
