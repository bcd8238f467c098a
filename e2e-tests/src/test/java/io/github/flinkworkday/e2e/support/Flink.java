package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.testing.Docs;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The supported versions of Flink. The same jars of ours run on all of them. */
public enum Flink {
    V1_20("1.20", "-Pflink-1.20"),
    V2_2("2.2"),
    V2_3("2.3", "-Pflink-2.3");

    public final String version;
    private final List<String> profile;
    private List<Path> jars;

    Flink(String version, String... profile) {
        this.version = version;
        this.profile = List.of(profile);
    }

    /** Flink's own jars, its JDBC connector, and a Jackson that is not ours. */
    public synchronized List<Path> jars() throws IOException {
        if (jars == null) {
            Path list = Build.newFolder("flink").resolve("classpath");
            List<String> arguments = new ArrayList<>(profile);
            arguments.add("-Dmdep.outputFile=" + list);
            Build.maven(
                    Docs.root().resolve("e2e-tests/flink/pom.xml"),
                    Build.REPOSITORY,
                    arguments.toArray(String[]::new));
            jars =
                    Stream.of(Files.readString(list).split(File.pathSeparator))
                            .map(Path::of)
                            .toList();
        }
        return jars;
    }
}
