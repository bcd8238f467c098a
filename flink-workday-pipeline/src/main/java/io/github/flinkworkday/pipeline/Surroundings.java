package io.github.flinkworkday.pipeline;

import org.apache.flink.annotation.Internal;

import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;

/** What a pipeline takes from outside its file, so that tests can supply it. */
@Internal
public record Surroundings(Map<String, String> environment, Path workingDirectory, Clock clock) {
    /** An environment variable; an empty one counts as not set. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    public Path resolve(Path path) {
        return workingDirectory.resolve(path).normalize();
    }

    /** Leaves out the environment, which holds passwords. */
    @Override
    public String toString() {
        return "Surroundings in " + workingDirectory;
    }
}
