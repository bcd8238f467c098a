package io.github.flinkworkday.cli.flink;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;

import static org.assertj.core.api.Assertions.assertThat;

class WorkDirectoryTest {
    @Test
    void deletesWhatACrashLeftAndNothingInUse(@TempDir Path parent) throws IOException {
        Path crashed = Files.createDirectory(parent.resolve("flink-workday-work-1"));
        Files.createFile(crashed.resolve("lock"));
        WorkDirectory inUse = WorkDirectory.createIn(parent);

        WorkDirectory.createIn(parent).delete();

        assertThat(parent.toFile().listFiles()).containsExactly(inUse.path().toFile());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(inUse.path())))
                .isEqualTo("rwx------");
    }

    @Test
    void givesAStartingProcessTimeToLockItsFolder(@TempDir Path parent) throws IOException {
        Path starting = Files.createDirectory(parent.resolve("flink-workday-work-1"));
        Path killed = Files.createDirectory(parent.resolve("flink-workday-work-2"));
        Files.setLastModifiedTime(killed, FileTime.from(Instant.now().minusSeconds(7200)));

        WorkDirectory.createIn(parent).delete();

        assertThat(parent.toFile().listFiles()).containsExactly(starting.toFile());
    }
}
