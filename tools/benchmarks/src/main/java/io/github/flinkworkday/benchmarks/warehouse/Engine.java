package io.github.flinkworkday.benchmarks.warehouse;

/** The kinds of warehouse. */
public enum Engine {
    POSTGRESQL("PostgreSQL", "VACUUM ANALYZE", "CAST(CAST(xmin AS TEXT) AS BIGINT)"),
    DUCKDB("DuckDB", "CHECKPOINT", "rowid");

    private final String label;

    /** Does now what the database would otherwise do by itself, in the middle of a measurement. */
    final String settle;

    /** A number that the database changes when a row is replaced, even by an equal one. */
    final String rowVersion;

    Engine(String label, String settle, String rowVersion) {
        this.label = label;
        this.settle = settle;
        this.rowVersion = rowVersion;
    }

    @Override
    public String toString() {
        return label;
    }
}
