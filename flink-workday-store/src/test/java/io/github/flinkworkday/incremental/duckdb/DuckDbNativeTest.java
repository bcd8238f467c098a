package io.github.flinkworkday.incremental.duckdb;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.github.flinkworkday.incremental.testing.OnEachWarehouse.assertRefused;

class DuckDbNativeTest {
    @ParameterizedTest
    @ValueSource(strings = {"v1.5.5", "v1.5.60", "v2.0.0"})
    void anotherVersionIsRefusedByName(String version) {
        assertRefused(
                Kind.INVALID,
                () -> DuckDbNative.requireKnown(version),
                "(DuckDB " + version + ")",
                "duckdb_jdbc:1.5.6.0");
    }
}
