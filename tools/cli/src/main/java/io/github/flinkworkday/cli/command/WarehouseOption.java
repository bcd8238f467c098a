package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.file.WarehouseAddress;

import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.nio.file.Path;

/** {@code --warehouse}, and what stands in for it when it is absent. */
final class WarehouseOption {
    private static final String VARIABLE = "FLINK_WORKDAY_WAREHOUSE";
    private static final String USERNAME = "WAREHOUSE_USERNAME";
    private static final String PASSWORD = "WAREHOUSE_PASSWORD";

    @Option(
            names = "--warehouse",
            paramLabel = "FILE|URL",
            description =
                    "A DuckDB file or a PostgreSQL JDBC URL. Default: "
                            + VARIABLE
                            + ", else warehouse.duckdb beside the file being run. PostgreSQL signs in with "
                            + USERNAME
                            + " and "
                            + PASSWORD
                            + ".")
    @Nullable
    private String location;

    /** The warehouse of a command whose file lies in the given folder. */
    WarehouseAddress resolve(Invocation invocation, Path folder) {
        return resolve(invocation, folder, null);
    }

    /** The option wins over a pipeline file's own entry, and that over the environment. */
    WarehouseAddress resolve(
            Invocation invocation, Path folder, @Nullable WarehouseAddress declared) {
        String username = invocation.variable(USERNAME).orElse(null);
        String password =
                invocation.variable(PASSWORD).map(value -> "${env:" + PASSWORD + "}").orElse(null);
        if (location == null && declared != null) {
            return WarehouseAddress.of(
                    declared.url(),
                    folder,
                    declared.username() != null ? declared.username() : username,
                    declared.password() != null ? declared.password() : password);
        }
        String chosen =
                location != null
                        ? location
                        : invocation
                                .variable(VARIABLE)
                                .orElse(folder.resolve("warehouse.duckdb").toString());
        return WarehouseAddress.of(chosen, invocation.workingDirectory(), username, password);
    }
}
