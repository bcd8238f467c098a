package io.github.flinkworkday.incremental.destination;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

import static org.assertj.core.api.Assertions.assertThat;

class PrivateFilesTest {
    @TempDir Path home;

    @Test
    void whatIsNewGivesOthersNothing() throws IOException {
        Path folder = PrivateFiles.createFolder(home.resolve("above/top"));
        assertThat(PrivateFiles.createFile(home.resolve("file"))).isTrue();

        assertThat(modeOf(folder)).matches("rwx...---");
        assertThat(modeOf(home.resolve("file"))).matches("rw-...---");
        assertThat(modeOf(home.resolve("above")))
                .isEqualTo(modeOf(Files.createDirectory(home.resolve("ordinary"))));
    }

    @Test
    void whatExistsKeepsItsModeAndContent() throws IOException {
        Path file = Files.writeString(home.resolve("file"), "kept");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxr-xr-x"));

        assertThat(PrivateFiles.createFile(file)).isFalse();
        assertThat(modeOf(PrivateFiles.createFolder(home))).isEqualTo("rwxr-xr-x");
        assertThat(modeOf(file)).isEqualTo("rw-r--r--");
        assertThat(file).hasContent("kept");
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
