package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

import static org.assertj.core.api.Assertions.assertThat;

class SavepointOptionsTest {
    @Test
    void aNewFolderForSavepointsGivesOthersNothing(@TempDir Path folder) throws IOException {
        new Cli(folder).run("sql", "-e", "SHOW TABLES", "--savepoint-dir", "savepoints");

        assertThat(
                        PosixFilePermissions.toString(
                                Files.getPosixFilePermissions(folder.resolve("savepoints"))))
                .endsWith("---");
    }
}
