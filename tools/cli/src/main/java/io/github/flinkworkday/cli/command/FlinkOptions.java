package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.util.NetUtils;

import picocli.CommandLine.Option;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code --cluster} and {@code -D}, for commands that run Flink jobs. */
final class FlinkOptions {
    private static final Pattern ADDRESS =
            Pattern.compile("(?:http://)?([\\w.-]+|\\[[0-9a-fA-F:]+]):(\\d{1,5})/?");

    @Option(
            names = "--cluster",
            paramLabel = "HOST:PORT",
            description = "Submit to this Flink cluster's REST address instead of embedding Flink.")
    @Nullable
    private String cluster;

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description = "A Flink setting, such as parallelism.default=4.")
    private Map<String, String> settings = new LinkedHashMap<>();

    FlinkTarget target() {
        if (cluster == null) {
            return FlinkTarget.embedded(settings);
        }
        Matcher address = ADDRESS.matcher(cluster.strip());
        if (!address.matches() || !NetUtils.isValidClientPort(Integer.parseInt(address.group(2)))) {
            throw ExplainedException.wrongInput(
                    "--cluster takes HOST:PORT, such as localhost:8081.");
        }
        return FlinkTarget.remote(address.group(1), Integer.parseInt(address.group(2)), settings);
    }
}
