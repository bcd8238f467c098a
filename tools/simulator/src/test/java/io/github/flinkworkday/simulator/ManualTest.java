package io.github.flinkworkday.simulator;

import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Files;
import java.nio.file.Path;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

class ManualTest {
    @Test
    void theJavaExamplePrintsWhatTheManualSays(@TempDir Path folder) throws Exception {
        Path source =
                Files.writeString(
                        folder.resolve("Example.java"), Docs.example("docs/simulator.md", "java"));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process example =
                new ProcessBuilder(
                                java,
                                "-XX:TieredStopAtLevel=1",
                                "-cp",
                                System.getProperty("java.class.path"),
                                source.toString())
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
        assertThat(new String(example.getInputStream().readAllBytes(), UTF_8))
                .isEqualToNormalizingNewlines(Docs.example("docs/simulator.md", "java-output"));
        assertThat(example.waitFor()).isZero();
    }
}
