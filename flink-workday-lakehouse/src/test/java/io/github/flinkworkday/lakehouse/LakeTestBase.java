package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.lakehouse.testing.TestLake;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;

/** A test that begins by making a lake of the kind that it needs. */
abstract class LakeTestBase {
    @TempDir Path folder;
    @AutoClose TestLake lake;
    Destination destination;

    void begin(TestLake.Kind kind) throws Exception {
        lake = new TestLake(kind, folder);
        destination = lake.destination();
    }
}
