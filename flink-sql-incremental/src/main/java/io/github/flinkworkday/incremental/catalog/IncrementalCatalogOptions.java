package io.github.flinkworkday.incremental.catalog;

import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options of an {@code incremental} catalog. */
@PublicEvolving
public final class IncrementalCatalogOptions {
    public static final ConfigOption<String> URL =
            ConfigOptions.key("url")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The warehouse: jdbc:duckdb:FILE or jdbc:postgresql://HOST/DATABASE.");
    public static final ConfigOption<String> USERNAME =
            ConfigOptions.key("username")
                    .stringType()
                    .noDefaultValue()
                    .withDescription("The user on PostgreSQL.");
    public static final ConfigOption<String> PASSWORD =
            ConfigOptions.key("password")
                    .stringType()
                    .noDefaultValue()
                    .withDescription("That user's password, best as ${env:NAME} or ${file:PATH}.");
    public static final ConfigOption<String> DEFAULT_DATABASE =
            ConfigOptions.key("default-database")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The schema of names that have none: main on DuckDB, public on PostgreSQL.");

    private IncrementalCatalogOptions() {}
}
