package io.github.flinkworkday.cli;

import io.github.flinkworkday.testing.Docs;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the real script in a small checkout, with scripts in place of Maven and Java that note their
 * calls.
 */
class LauncherTest {
    @TempDir Path folder;
    private Path home;
    private Path source;

    @BeforeEach
    void makeCheckout() throws IOException {
        folder = folder.toRealPath();
        home = folder.resolve("a checkout");
        script(home.resolve("bin/flink-workday"), Docs.page("bin/flink-workday"));
        write(home.resolve("tools/cli/pom.xml"), "");
        source = write(home.resolve("tools/cli/src/main/Main.java"), "");
        write(folder.resolve("jdk/release"), "JAVA_VERSION=\"17.0.1\"\n");
        script(
                folder.resolve("jdk/bin/java"),
                """
                #!/bin/sh
                for argument; do
                  case $argument in *.jar.part) echo library >"$argument" ;; esac
                  case $argument in -XX:ArchiveClassesAtExit=*) echo classes >"${argument#*=}"; echo archive >>"$CALLS" ;; esac
                done
                printf '%s\\n' "pid $$" "LC_ALL=$LC_ALL" "$@"
                """);
        script(
                folder.resolve("jdk/bin/mvn"),
                """
                #!/bin/sh
                echo noise
                echo build >>"$CALLS"
                grep -q broken tools/cli/src/main/Main.java && exit 1
                mkdir -p tools/cli/target/flink-workday-1/flink-workday-1/lib
                touch tools/cli/target/flink-workday-1/flink-workday-1/lib/cli.jar
                """);
        Files.createSymbolicLink(folder.resolve("link"), Path.of("a checkout/bin/flink-workday"));
    }

    @Test
    void twoStartsAtOnceBuildOnceAndBecomeTheJvm() throws Exception {
        Process first = start(Map.of(), "run", "a b", "*");
        Process second = start(Map.of(), "sql");

        assertThat(output(first, 0))
                .startsWith("pid " + first.pid() + "\n")
                .endsWith("Main\nrun\na b\n*\n");
        assertThat(output(second, 0)).doesNotContain("noise");
        assertThat(output(start(Map.of(), "run"), 0))
                .contains("-XX:SharedArchiveFile=")
                .containsPattern("-cp\n[^:]*/unpacked-\\d+\\.jar:");
        assertThat(calls()).containsExactly("build", "archive");
    }

    @Test
    void rebuildsOnlyAfterAChangeAndShowsTheBuildOnlyIfItFails() throws Exception {
        output(start(Map.of(), "--help"), 0);
        output(start(Map.of(), "--help"), 0);
        assertThat(calls()).containsExactly("build");

        Files.setLastModifiedTime(
                write(source, "broken"), FileTime.from(Instant.now().plusSeconds(5)));
        Process broken = start(Map.of(), "--help");
        assertThat(output(broken, 1)).isEmpty();
        assertThat(new String(broken.getErrorStream().readAllBytes(), UTF_8))
                .contains("noise", "The build failed.");
    }

    @Test
    void aDeadBuildsLockIsTakenOver() throws Exception {
        Process dead = new ProcessBuilder("true").start();
        dead.waitFor();
        Files.createSymbolicLink(
                Files.createDirectories(home.resolve("target/launcher")).resolve("lock"),
                Path.of("" + dead.pid()));

        assertThat(output(start(Map.of(), "--help"), 0)).contains("cli.jar");
    }

    @Test
    void aHeldCacheLockHoldsUpNoCommand() throws Exception {
        output(start(Map.of(), "--help"), 0);
        Files.createSymbolicLink(
                home.resolve("target/launcher/current/cache/lock"),
                Path.of("" + ProcessHandle.current().pid()));

        assertThat(output(start(Map.of(), "run"), 0)).contains("Main").doesNotContain("Archive");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void ctrlCWhileTheCacheIsPreparedEndsTheCommand() throws Exception {
        script(folder.resolve("jdk/bin/java"), "#!/bin/sh\nkill -INT $PPID\n");

        // A build that was started in the background would pass SIGINT on as ignored.
        List<String> command = List.of("env", "--default-signal=INT", folder + "/link", "run");

        assertThat(output(start(Map.of(), command), 130)).isEmpty();
        assertThat(home.resolve("target/launcher/current/cache"))
                .isDirectoryNotContaining("regex:.*(lock|jsa)");
    }

    @Test
    void anArchiveNeedsNoBuildAndTuningCanBeSwitchedOff() throws Exception {
        Files.delete(home.resolve("tools/cli/pom.xml"));
        write(home.resolve("lib/packed.jar"), "");

        assertThat(output(start(Map.of("FLINK_WORKDAY_TUNING", "off"), "run"), 0))
                .contains(home + "/lib/packed.jar")
                .doesNotContain("Archive", "GC");
        assertThat(folder.resolve("calls")).doesNotExist();
    }

    @Test
    void withoutALocaleJavaGetsUtf8AndAChosenOneStays() throws Exception {
        assertThat(output(start(Map.of("LC_ALL", "", "LC_CTYPE", "", "LANG", ""), "--help"), 0))
                .contains("LC_ALL=C.UTF-8\n");
        assertThat(output(start(Map.of("LC_ALL", "", "LC_CTYPE", "de_DE"), "--help"), 0))
                .contains("LC_ALL=\n");
    }

    @Test
    void refusesAnOldJava() throws Exception {
        write(folder.resolve("jdk/release"), "JAVA_VERSION=\"11.0.2\"\n");
        Process old = start(Map.of(), "run");

        output(old, 1);
        assertThat(new String(old.getErrorStream().readAllBytes(), UTF_8))
                .contains("is Java 11.0.2. Install Java 17");
    }

    private Process start(Map<String, String> variables, String... arguments) throws IOException {
        return start(
                variables,
                Stream.concat(Stream.of(folder + "/link"), Stream.of(arguments)).toList());
    }

    private Process start(Map<String, String> variables, List<String> command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("FLINK_WORKDAY_"));
        builder.environment()
                .putAll(
                        Map.of(
                                "JAVA_HOME",
                                folder + "/jdk",
                                "PATH",
                                folder + "/jdk/bin:" + System.getenv("PATH"),
                                "CALLS",
                                folder + "/calls"));
        builder.environment().putAll(variables);
        return builder.start();
    }

    private static String output(Process process, int status) throws Exception {
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).isEqualTo(status);
        return output;
    }

    private List<String> calls() throws IOException {
        return Files.readAllLines(folder.resolve("calls"));
    }

    private static void script(Path file, String text) throws IOException {
        Files.setPosixFilePermissions(
                write(file, text), PosixFilePermissions.fromString("rwx------"));
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    @Test
    void oneBudgetSizesTheHeapAndDuckDb() throws Exception {
        assertThat(output(start(Map.of("FLINK_WORKDAY_MEMORY", "1G"), "log"), 0))
                .contains("-Xmx384m\n-Dflink-workday.memory=" + (1L << 30));
        assertThat(MemoryBudget.forDuckDb(384 << 20, 1L << 30, 24L << 30)).isEqualTo(384 << 20);
        assertThat(MemoryBudget.forDuckDb(256 << 20, null, 24L << 30))
                .as("beside -Xmx256m")
                .isEqualTo(256 << 20);
        assertThat(MemoryBudget.forDuckDb(3L << 30, null, 4L << 30))
                .as("in a container that the heap nearly fills")
                .isEqualTo(768 << 20);
        for (String wrong : List.of("lots", "100m", "1024")) {
            output(start(Map.of("FLINK_WORKDAY_MEMORY", wrong), "log"), 2);
        }
    }
}
