package io.github.flinkworkday.pipeline.testing;

/** Where a test's tables are. */
public enum DestinationKind {
    DUCKDB,
    POSTGRES,
    ICEBERG,
    DELTA;

    public boolean isLake() {
        return this == ICEBERG || this == DELTA;
    }
}
