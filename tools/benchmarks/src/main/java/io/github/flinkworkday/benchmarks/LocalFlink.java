package io.github.flinkworkday.benchmarks;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;

import java.util.Map;

/** Flink for the jobs that a benchmark runs in its own process. */
public final class LocalFlink {
    private LocalFlink() {}

    public static Configuration settings(RuntimeExecutionMode mode) {
        return Configuration.fromMap(
                        Map.of(
                                "parallelism.default", "1",
                                "restart-strategy.type", "none",
                                "pipeline.object-reuse", "true",
                                "rest.bind-address", "127.0.0.1",
                                "jobmanager.bind-host", "127.0.0.1",
                                "taskmanager.bind-host", "127.0.0.1"))
                .set(ExecutionOptions.RUNTIME_MODE, mode);
    }
}
