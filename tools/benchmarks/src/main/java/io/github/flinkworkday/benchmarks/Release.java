package io.github.flinkworkday.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The last release as a baseline, taken from the repository's history. Its launcher builds it when
 * first used.
 */
public final class Release {
    public static final String NAME = "Release 0.2.0";

    private static final String COMMIT = "f38759c";

    private Release() {}

    /** The same setting, with that release as the checkout. It is kept for later runs. */
    public static Setting in(Setting today) throws IOException, InterruptedException {
        return new Setting(checkOut(today), today.scratch(), today.scale(), today.postgres());
    }

    private static Path checkOut(Setting today) throws IOException, InterruptedException {
        Path home = today.home().resolve("tools/benchmarks/target/release-" + COMMIT);
        if (!Files.exists(home.resolve("bin/flink-workday"))) {
            String archive = today.scratch().resolve("release.tar").toString();
            Subprocess.run(
                    today.home(), List.of("git", "archive", "--output", archive, COMMIT), Map.of());
            Subprocess.run(Files.createDirectories(home), List.of("tar", "-xf", archive), Map.of());
        }
        return home;
    }
}
