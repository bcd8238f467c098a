package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.destination.PrivateFiles;

import org.apache.flink.util.FileUtils;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Keeps other accounts out of the files that DuckDB makes. It gives them all the umask's mode, and
 * takes no file that was made for it beforehand, so their modes are changed once they are there.
 */
final class DuckDbFiles {
    private static final Logger LOG = LoggerFactory.getLogger(DuckDbFiles.class);
    private static final String SPILL_PREFIX = "duckdb-spill-";
    private static final String SPILL_FOLDER = SPILL_PREFIX + UUID.randomUUID();

    private DuckDbFiles() {}

    /** The file that a JDBC URL names after its prefix, where driver options may follow. */
    static Path at(String address) {
        return WarehouseAddress.pathOf(address.split(";", 2)[0].strip(), Path.of(""));
    }

    /** For a database that was just created, and has no row yet. */
    static void closeToOthers(Path file) {
        try {
            PrivateFiles.closeToOthers(file);
        } catch (IOException e) {
            LOG.debug("The file system keeps no mode for {}.", file, e);
        }
    }

    /** DuckDB makes its write-ahead log anew with the first commit after each checkpoint. */
    static void giveLogTheModeOf(String file) {
        Path log = Path.of(file + ".wal");
        try {
            if (Files.exists(log)) {
                Files.setPosixFilePermissions(log, Files.getPosixFilePermissions(Path.of(file)));
            }
        } catch (IOException | UnsupportedOperationException e) {
            LOG.debug("{} is gone, is another account's, or can have no mode.", log, e);
        }
    }

    /** This process's own folder within another, in which DuckDB may make folders to spill into. */
    static Path spillFolderIn(Path parent) throws IOException {
        Path folder = PrivateFiles.createFolder(parent.resolve(SPILL_FOLDER));
        folder.toFile().deleteOnExit();
        return folder;
    }

    /** DuckDB's spill files have fixed names. It makes and removes a folder of this name itself. */
    static String spillNameOf(String file) {
        return UUID.nameUUIDFromBytes(file.getBytes(UTF_8)).toString();
    }

    /** Other processes are dead or done with the file, since this one has it open. */
    static void deleteSpillOfOthers(Path file, Path parent) throws IOException {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, SPILL_PREFIX + "*")) {
            for (Path folder : folders) {
                if (!folder.endsWith(SPILL_FOLDER)) {
                    FileUtils.deleteDirectory(
                            folder.resolve(spillNameOf(file.toString())).toFile());
                }
            }
        }
    }
}
