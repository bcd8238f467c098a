package io.github.flinkworkday.cli.flink;

import org.junit.jupiter.api.Test;

import java.io.File;

import static org.assertj.core.api.Assertions.assertThat;

class FlinkTargetTest {
    @Test
    void aClusterGetsOurJarsButNeitherFlinkNorDuckDb() {
        String classPath =
                String.join(
                        File.pathSeparator,
                        "/cache/unpacked-123.jar",
                        "/lib/duckdb_jdbc-1.5.jar",
                        "/lib/flink-runtime-2.2.1.jar",
                        "/lib/flink-connector-workday-0.1.0.jar");

        assertThat(FlinkTarget.jarsToShip(classPath))
                .singleElement()
                .asString()
                .endsWith("flink-connector-workday-0.1.0.jar");
    }
}
