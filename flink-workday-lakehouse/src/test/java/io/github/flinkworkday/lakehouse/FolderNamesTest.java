package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.lakehouse.format.FolderIO;
import io.github.flinkworkday.lakehouse.testing.TestLake;

import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;

import static io.github.flinkworkday.incremental.testing.Journal.load;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("thorough")
class FolderNamesTest {
    @Test
    void pyIcebergReadsALakeWhosePathHasANumberSign(@TempDir Path folder) throws Exception {
        try (TestLake lake = new TestLake(TestLake.Kind.ICEBERG, folder.resolve("team#2"))) {
            load(lake.destination(), 1, "A 1 1");
            assertThat(lake.otherEngine.read().rows()).containsExactly("A 2026-03-01 1");

            // Maintenance cuts the table's location off each file's.
            String location = lake.icebergTable().location();
            assertThat(new FolderIO().listPrefix(location + "/"))
                    .extracting(FileInfo::location)
                    .isNotEmpty()
                    .allMatch(file -> file.startsWith(location + "/"));
        }
    }
}
