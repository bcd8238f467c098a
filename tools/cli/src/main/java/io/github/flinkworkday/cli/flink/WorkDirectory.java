package io.github.flinkworkday.cli.flink;

import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A private folder for all that embedded Flink spills, which includes report rows. Its process
 * holds a lock on it, so the next one can tell what a crash left behind, and delete it.
 */
final class WorkDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(WorkDirectory.class);
    private static final String PREFIX = "flink-workday-work-";
    private static final String LOCK = "lock";

    private final Path path;
    private final FileChannel lock;

    private WorkDirectory(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    static WorkDirectory createIn(Path parent) throws IOException {
        deleteAbandoned(parent);
        Path path = Files.createTempDirectory(parent, PREFIX);
        // The file gets its name once it is locked, or another process could find it free.
        Path unnamed = path.resolve(LOCK + ".new");
        FileChannel lock =
                FileChannel.open(unnamed, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        lock.lock();
        Files.move(unnamed, path.resolve(LOCK));
        return new WorkDirectory(path, lock);
    }

    Path path() {
        return path;
    }

    void delete() {
        FileUtils.deleteDirectoryQuietly(path.toFile());
        IOUtils.closeQuietly(lock);
    }

    private static void deleteAbandoned(Path parent) throws IOException {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path folder : folders) {
                if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS) && isAbandoned(folder)) {
                    FileUtils.deleteDirectoryQuietly(folder.toFile());
                }
            }
        }
    }

    private static boolean isAbandoned(Path folder) {
        try (FileChannel file = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
            return file.tryLock() != null;
        } catch (IOException | OverlappingFileLockException e) {
            LOG.debug("Leaving {} alone: {}", folder, e.toString());
            return false;
        }
    }
}
