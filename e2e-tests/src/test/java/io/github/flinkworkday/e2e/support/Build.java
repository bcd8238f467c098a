package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.testing.Docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/** What the build has packaged, and the Maven that ran it. */
public final class Build {
    public static final String VERSION = System.getProperty("e2e.version");
    public static final String CONNECTOR = "flink-connector-workday";
    public static final String INCREMENTAL = "flink-sql-incremental";
    public static final Path REPOSITORY = Path.of(System.getProperty("e2e.maven.repository"));

    private Build() {}

    public static Path thinJar(String library) {
        return packaged(library + "/target/" + library + "-" + VERSION + ".jar");
    }

    public static Path jar(String library, String classifier) {
        return packaged(library + "/target/" + library + "-" + VERSION + "-" + classifier + ".jar");
    }

    public static Path archive() {
        return packaged("tools/cli/target/flink-workday-" + VERSION + ".tar.gz");
    }

    /** A new folder that outlasts the test, so that its logs can be read after a failure. */
    public static Path newFolder(String name) throws IOException {
        Path runs = Files.createDirectories(Docs.root().resolve("e2e-tests/target/runs"));
        return Files.createTempDirectory(runs, name + "-");
    }

    public static void maven(Path pom, Path repository, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("e2e.maven.home"), "bin", "mvn").toString());
        command.addAll(List.of("-B", "-ntp", "-q", "-f", pom.toString()));
        command.add("-Dmaven.repo.local=" + repository);
        command.addAll(List.of(arguments));
        try (Child maven = Child.start(new ProcessBuilder(command), newFolder("maven"), "mvn")) {
            maven.awaitSuccess();
        }
    }

    private static Path packaged(String path) {
        Path file = Docs.root().resolve(path);
        assertThat(file).as("Run `mvn package` without -Dquick first").exists();
        return file;
    }
}
