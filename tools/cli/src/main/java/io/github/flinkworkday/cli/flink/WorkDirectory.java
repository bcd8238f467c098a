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
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import static java.util.Objects.requireNonNull;

/**
 * A private folder for temporary files, which include report rows. Its process holds a lock on it,
 * so the next one can tell what a crash left behind, and delete it.
 */
public final class WorkDirectory {
    private static final Logger LOG = LoggerFactory.getLogger(WorkDirectory.class);
    private static final String PREFIX = "flink-workday-work-";
    private static final String LOCK = "lock";
    private static final Duration TIME_TO_LOCK = Duration.ofHours(1);

    /** A process loses its lock by closing any channel to the file, so it must not try its own. */
    private static final Set<Path> OWN_NAMES = ConcurrentHashMap.newKeySet();

    private final Path path;
    private final FileChannel lock;

    private WorkDirectory(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    static WorkDirectory createIn(Path parent) throws IOException {
        return takeOver(Files.createTempDirectory(parent, PREFIX));
    }

    /** The folder that bin/flink-workday made for this process, if that is how it was started. */
    public static Optional<WorkDirectory> ofLauncher() {
        String path = System.getProperty("flink-workday.work-directory");
        try {
            return path == null ? Optional.empty() : Optional.of(takeOver(Path.of(path)));
        } catch (IOException e) {
            // Whatever needs the folder will fail too, and say so in its own terms.
            return Optional.empty();
        }
    }

    private static WorkDirectory takeOver(Path path) throws IOException {
        OWN_NAMES.add(path.getFileName());
        deleteAbandoned(requireNonNull(path.toAbsolutePath().getParent()));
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

    public void delete() {
        FileUtils.deleteDirectoryQuietly(path.toFile());
        IOUtils.closeQuietly(lock);
    }

    private static void deleteAbandoned(Path parent) throws IOException {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
            for (Path folder : folders) {
                if (!OWN_NAMES.contains(folder.getFileName())
                        && Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                        && isAbandoned(folder)) {
                    FileUtils.deleteDirectoryQuietly(folder.toFile());
                }
            }
        }
    }

    private static boolean isAbandoned(Path folder) {
        try (FileChannel file = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
            return file.tryLock() != null;
        } catch (NoSuchFileException e) {
            // Its process is still starting, or was killed then.
            return folder.toFile().lastModified()
                    < System.currentTimeMillis() - TIME_TO_LOCK.toMillis();
        } catch (IOException | OverlappingFileLockException e) {
            LOG.debug("Leaving {} alone: {}", folder, e.toString());
            return false;
        }
    }
}
