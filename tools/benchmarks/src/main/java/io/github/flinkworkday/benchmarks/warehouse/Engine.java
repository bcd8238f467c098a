package io.github.flinkworkday.benchmarks.warehouse;

/** The kinds of warehouse. */
public enum Engine {
    POSTGRESQL("PostgreSQL"),
    DUCKDB("DuckDB");

    private final String label;

    Engine(String label) {
        this.label = label;
    }

    @Override
    public String toString() {
        return label;
    }
}
