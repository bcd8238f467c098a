package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.lakehouse.table.LakeDestination;

import org.apache.flink.table.types.logical.RowType;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/** Loads in a process of their own, which is short of memory or of temporary disk. */
@Tag("thorough")
class SmallMachineTest {
    @TempDir Path folder;

    /** Loads 20 rows of 300 columns, edits one, and prints what came of it. */
    public static final class Loader {
        public static void main(String[] arguments) {
            Destination lake =
                    new LakeDestination(new Address(arguments[0], Path.of(""), null, null));
            String values = (" " + "x".repeat(Integer.parseInt(arguments[1]))).repeat(299);
            RowType wide =
                    type(
                            IntStream.range(1, 300)
                                    .mapToObj(i -> ", c" + i + " STRING")
                                    .collect(joining("", "id STRING", "")));
            try {
                load(
                        lake,
                        wide,
                        upsert(),
                        markAt(1),
                        IntStream.range(0, 20).mapToObj(i -> i + values).toArray(String[]::new));
                System.out.println(load(lake, wide, upsert(), markAt(2), 0 + values + "y").rows());
            } catch (IncrementalLoadException e) {
                System.out.println(e.getKind() + " " + e.getMessage());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"delta, 1", "iceberg, 1", "delta, 1000"})
    void manyColumnsLoadInTheLeastMemory(String format, int valueLength) throws Exception {
        assertThat(loadUnder(List.of(), format, valueLength)).contains("updated 1");
    }

    /** The small disk exists only in a mount namespace of the process's own, which takes Linux. */
    @Test
    void aFullTemporaryFolderIsNamed() throws Exception {
        List<String> onASmallDisk =
                List.of(
                        "unshare",
                        "--user",
                        "--map-root-user",
                        "--mount",
                        "sh",
                        "-c",
                        "mount -t tmpfs -o size=512k tmpfs \"$0\" && exec \"$@\"",
                        temporary().toString());
        assertThat(loadUnder(onASmallDisk, "iceberg", 1))
                .contains("UNREACHABLE The temporary folder " + temporary() + " is full", "TMPDIR")
                .doesNotContain("\tat ");
        assertThat(folder.resolve("lake")).doesNotExist();
    }

    private Path temporary() throws IOException {
        return Files.createDirectories(folder.resolve("temporary"));
    }

    private String loadUnder(List<String> wrapper, String format, int valueLength)
            throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.addAll(
                List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx128m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Dflink-workday.duckdb.memory=" + (128 << 20),
                        "-Djava.io.tmpdir=" + temporary(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Loader.class.getName(),
                        format + ":" + folder.resolve("lake"),
                        String.valueOf(valueLength)));
        Process loader = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(loader.getInputStream().readAllBytes(), UTF_8);
    }
}
