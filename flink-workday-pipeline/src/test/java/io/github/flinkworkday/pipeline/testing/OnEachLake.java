package io.github.flinkworkday.pipeline.testing;

import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Runs the tests of a {@link JournalFixture} on Iceberg and on Delta Lake. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedClass
@EnumSource(
        value = DestinationKind.class,
        names = {"ICEBERG", "DELTA"})
public @interface OnEachLake {}
