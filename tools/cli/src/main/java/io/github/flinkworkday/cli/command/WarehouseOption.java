package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.flink.LakeLibraries;
import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.Report;

import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** {@code --warehouse}, and what stands in for it when it is absent. */
final class WarehouseOption {
    private static final String VARIABLE = "FLINK_WORKDAY_WAREHOUSE";
    private static final String USERNAME = "WAREHOUSE_USERNAME";
    private static final String PASSWORD = "WAREHOUSE_PASSWORD";

    @Option(
            names = "--warehouse",
            paramLabel = "FILE|URL",
            description =
                    "A DuckDB file, a PostgreSQL JDBC URL, iceberg:DIR, delta:DIR or delta:s3://BUCKET/PATH. Default: "
                            + VARIABLE
                            + ", else warehouse.duckdb beside the file being run. PostgreSQL signs in with "
                            + USERNAME
                            + " and "
                            + PASSWORD
                            + ".")
    @Nullable
    private String location;

    /** The warehouse of a command whose file lies in the given folder. */
    Address resolve(Invocation invocation, Path folder) {
        return resolve(invocation, folder, null);
    }

    /** The option wins over a pipeline file's own entry, and that over the environment. */
    private Address resolve(Invocation invocation, Path folder, @Nullable Address declared) {
        Surroundings surroundings = invocation.surroundings();
        String chosen =
                location != null
                        ? location
                        : surroundings
                                .variable(VARIABLE)
                                .orElse(folder.resolve("warehouse.duckdb").toString());
        Address address =
                declared != null
                        ? declared
                        : new Address(chosen, surroundings.workingDirectory(), null, null);
        return address.orSigningInAs(
                surroundings.variable(USERNAME).orElse(null),
                surroundings
                        .variable(PASSWORD)
                        .map(value -> "${env:" + PASSWORD + "}")
                        .orElse(null));
    }

    /** That of a report in a pipeline file. A mistake in the file's own entry names its line. */
    Destination destinationOf(Report report, Invocation invocation, Path folder) {
        Report.WarehouseEntry entry = entryOf(report);
        try {
            return destinationAt(addressOf(report, invocation, folder));
        } catch (ExplainedException e) {
            throw entry == null ? e : e.at(entry.place().toString());
        }
    }

    /** The one warehouse that all reports of a pipeline file write to. */
    Address addressIn(PipelineFile pipeline, Invocation invocation) {
        Map<Destination, Address> found = new LinkedHashMap<>();
        for (Report report : pipeline.reports()) {
            found.putIfAbsent(
                    destinationOf(report, invocation, pipeline.folder()),
                    addressOf(report, invocation, pipeline.folder()));
        }
        if (found.size() != 1) {
            throw ExplainedException.wrongInput(
                    "The pipeline file writes to %s, and sql takes one warehouse. Name it with --warehouse, or give a file that has only that one."
                            .formatted(found.keySet()));
        }
        return found.values().iterator().next();
    }

    private Address addressOf(Report report, Invocation invocation, Path folder) {
        Report.WarehouseEntry entry = entryOf(report);
        return resolve(invocation, folder, entry == null ? null : entry.address());
    }

    private @Nullable Report.WarehouseEntry entryOf(Report report) {
        return location == null ? report.warehouse() : null;
    }

    static Destination destinationAt(Address address) {
        return Failures.blamingInput(
                () ->
                        address.isLake()
                                ? LakeLibraries.destinationAt(address)
                                : new WarehouseDestination(address));
    }
}
