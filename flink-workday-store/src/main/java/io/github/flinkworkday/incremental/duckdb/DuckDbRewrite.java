package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.PrivateFiles;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.util.FileUtils;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;

import static io.github.flinkworkday.incremental.sql.Sql.literal;
import static io.github.flinkworkday.incremental.sql.Sql.quote;

/**
 * Puts a fresh copy of a database in its file's place, since DuckDB leaves deleted values in free
 * blocks, in compressed segments and in statistics. The file's lock is held throughout, and a kill
 * leaves either the old file or the whole new one.
 */
final class DuckDbRewrite {
    private static final String COPY = TableName.OWN_PREFIX + "copy";

    private final Session session;
    private final String database;
    private final Path file;

    DuckDbRewrite(Session session, String database, Path file) {
        this.session = session;
        this.database = database;
        this.file = file;
    }

    void run() {
        // Another connection would go on writing to the old file.
        if (session.number("FROM duckdb_connection_count()") > 1) {
            throw new IncrementalLoadException(
                    Kind.BUSY,
                    "Something else in this process has "
                            + file
                            + " open, so the old values are still in that file. Run the command again.");
        }
        session.execute("CHECKPOINT");
        try {
            Path real = file.toRealPath();
            Path folder = Path.of(real + ".rewrite");
            FileUtils.deleteDirectory(folder.toFile());
            DuckDbFiles.deleteSpillOfOthers(file, DuckDbMemory.spillParentOf(file));
            try {
                Path copy = PrivateFiles.createFolder(folder).resolve("copy.duckdb");
                copyTo(copy);
                giveAccessOf(real, copy);
                Files.move(copy, real, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                FileUtils.deleteDirectory(folder.toFile());
            }
        } catch (IOException e) {
            throw new IncrementalLoadException(
                    Kind.FAILED,
                    String.format(
                            "%s could not be written anew (%s), so the old values are still in that file. Its owner needs room for a copy in its folder; then run the command again.",
                            file, e),
                    e);
        }
    }

    private void copyTo(Path copy) {
        String tag =
                session.strings(
                                "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = "
                                        + literal(database))
                        .get(0);
        // The tag names the releases that read the file, as v1.0.0+ or v1.0.0 - v1.1.3.
        String oldestReader = tag.replaceFirst("[ +].*", "");
        session.execute(
                String.format(
                        "ATTACH %s AS %s (STORAGE_VERSION %s)",
                        literal(copy.toString()), COPY, literal(oldestReader)));
        try {
            session.execute("COPY FROM DATABASE " + quote(database) + " TO " + COPY);
            session.execute("CHECKPOINT " + COPY);
        } finally {
            session.execute("DETACH " + COPY);
        }
    }

    private static void giveAccessOf(Path original, Path copy) throws IOException {
        PosixFileAttributeView view =
                Files.getFileAttributeView(copy, PosixFileAttributeView.class);
        if (view != null) {
            PosixFileAttributes access = Files.readAttributes(original, PosixFileAttributes.class);
            view.setPermissions(access.permissions());
            view.setGroup(access.group());
            view.setOwner(access.owner());
        }
    }
}
