package io.github.flinkworkday.pipeline.testing;

import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Runs the tests of a {@link JournalFixture} on DuckDB and on PostgreSQL. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedClass
@EnumSource(
        value = DestinationKind.class,
        names = {"DUCKDB", "POSTGRES"})
public @interface OnEachWarehouse {}
