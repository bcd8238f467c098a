package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.Surroundings;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNullElse;

/**
 * The reports of a Databricks bundle.
 *
 * @param passedOver what the file holds that only matters on Databricks
 */
@Internal
public record PipelineFile(Path folder, List<Report> reports, List<String> passedOver) {

    /** Reads a file, or a folder's {@code databricks.yml}. Any mistake in it names its line. */
    public static PipelineFile read(
            Surroundings surroundings,
            Path path,
            @Nullable String target,
            Map<String, String> variables) {
        Path named =
                Stream.of("databricks.yml", "databricks.yaml")
                        .map(path::resolve)
                        .filter(main -> Files.isRegularFile(surroundings.resolve(main)))
                        .findFirst()
                        .orElse(path);
        Path file = surroundings.resolve(named);
        Path folder = requireNonNullElse(file.getParent(), file);
        Set<String> passedOver = new LinkedHashSet<>();
        Bundle.Assembled bundle =
                new Bundle(file, named.toString(), passedOver)
                        .assemble(target, variables, surroundings.environment());
        List<Report> reports = new BundleReports(bundle, folder, passedOver).reports();
        return new PipelineFile(folder, reports, List.copyOf(passedOver));
    }
}
