package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.commit.Warehouses;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class DuckDbFilesTest {
    /** The header's second word has the magic bytes and the version; the first is its checksum. */
    private static final int SECOND_WORD = 8;

    private static final int VERSION = 12;
    private static final int VERSION_OF_DUCKDB_2 = 69;
    private static final long CHECKSUM_FACTOR = 0xbf58476d1ce4e5b9L;

    @TempDir Path folder;

    @Test
    void aNewFileItsLogAndItsSpillFolderGiveOthersNothing() throws IOException {
        try (Session session = connect()) {
            session.execute("CREATE TABLE t AS SELECT 1 AS n");
            assertThat(modeOf("dw.duckdb")).endsWith("---").isEqualTo(modeOf("dw.duckdb.wal"));

            session.execute("CHECKPOINT");
            session.transaction(() -> session.execute("INSERT INTO t VALUES (2)"));
            assertThat(modeOf("dw.duckdb.wal")).endsWith("---");

            String spill =
                    session.query(
                                    "SELECT current_setting('temp_directory')",
                                    row -> row.getString(1))
                            .get(0);
            assertThat(Path.of(spill).getParent()).hasParent(folder.toRealPath());
            assertThat(modeOf(Path.of(spill).getParent().toString())).endsWith("---");
        }
    }

    @Test
    void aFileThatExistsKeepsItsMode() throws IOException {
        connect().close();
        Files.setPosixFilePermissions(
                folder.resolve("dw.duckdb"), PosixFilePermissions.fromString("rw-rw-r--"));

        try (Session session = connect()) {
            session.execute("CREATE TABLE t AS SELECT 1 AS n");
            assertThat(modeOf("dw.duckdb"))
                    .isEqualTo("rw-rw-r--")
                    .isEqualTo(modeOf("dw.duckdb.wal"));
        }
    }

    @Test
    void aFileOfANewerDuckDbIsRefusedWithTheStatementsThatConvertIt() throws IOException {
        connect().close();
        Path file = folder.resolve("dw.duckdb");
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
        long before = bytes.getLong(SECOND_WORD) * CHECKSUM_FACTOR;
        long after =
                bytes.putInt(VERSION, VERSION_OF_DUCKDB_2).getLong(SECOND_WORD) * CHECKSUM_FACTOR;
        Files.write(file, bytes.putLong(0, bytes.getLong(0) ^ before ^ after).array());

        assertThatThrownBy(this::connect)
                .hasMessageContainingAll("was made by a newer DuckDB", "STORAGE_VERSION 'v1.5.0'");
        assertThat(file).hasBinaryContent(bytes.array());
    }

    private Session connect() {
        return Warehouses.of("jdbc:duckdb:" + folder.resolve("dw.duckdb"), null, null).connect();
    }

    private String modeOf(String path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(path)));
    }
}
