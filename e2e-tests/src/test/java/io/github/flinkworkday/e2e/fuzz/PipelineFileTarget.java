package io.github.flinkworkday.e2e.fuzz;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.ReportAppender;
import io.github.flinkworkday.pipeline.file.TextFiles;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTables;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Any bytes are a pipeline file with checked tables, or are refused in the product's own words. */
public final class PipelineFileTarget {
    /** What would lead the reader to files outside the fuzzer's folder. */
    private static final Pattern OTHER_FILES = Pattern.compile("(?i)include(?!_)|file:");

    private static final Path FOLDER = temporaryFolder();
    private static final Surroundings SURROUNDINGS =
            new Surroundings(
                    Map.of(),
                    FOLDER,
                    Clock.fixed(Instant.parse("2026-03-08T10:30:00Z"), ZoneOffset.UTC));

    /** Only its rules for names are used. It is never opened. */
    private static final Destination DESTINATION =
            new WarehouseDestination(new Address("unused.duckdb", FOLDER, null, null));

    private PipelineFileTarget() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (OTHER_FILES.matcher(new String(input, UTF_8).replace("\0", "")).find()) {
            return;
        }
        try {
            read(input);
            ReportAppender.append(
                    "p.yml",
                    TextFiles.read(FOLDER.resolve("p.yml"), "p.yml"),
                    schema -> "- report: {}\n");
        } catch (ExplainedException | WorkdayException | IncrementalLoadException refusal) {
            if (refusal.getMessage().isBlank()) {
                throw refusal;
            }
        }
    }

    /** Gives the number of tables. */
    static int read(byte[] input) throws IOException {
        PipelineFile file =
                PipelineFile.read(
                        SURROUNDINGS, Files.write(FOLDER.resolve("p.yml"), input), null, Map.of());
        return new PipelineTables(
                        file, report -> DESTINATION, SURROUNDINGS, new Period(null, null, null))
                .named(List.of())
                .size();
    }

    private static Path temporaryFolder() {
        try {
            Path folder = Files.createTempDirectory("fuzz-pipeline");
            folder.toFile().deleteOnExit();
            folder.resolve("p.yml").toFile().deleteOnExit();
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
