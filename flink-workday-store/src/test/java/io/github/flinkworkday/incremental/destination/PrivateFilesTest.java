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
        PrivateFiles.closeToOthers(Files.createFile(home.resolve("file")));

        assertThat(modeOf(folder)).matches("rwx...---");
        assertThat(modeOf(home.resolve("file"))).matches("rw-...---");
        assertThat(modeOf(home.resolve("above")))
                .isEqualTo(modeOf(Files.createDirectory(home.resolve("ordinary"))));
    }

    @Test
    void aFolderThatExistsKeepsItsMode() throws IOException {
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxr-xr-x"));

        assertThat(modeOf(PrivateFiles.createFolder(home))).isEqualTo("rwxr-xr-x");
    }

    private static String modeOf(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }
}
