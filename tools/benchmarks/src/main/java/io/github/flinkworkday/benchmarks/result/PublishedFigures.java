package io.github.flinkworkday.benchmarks.result;

import io.github.flinkworkday.benchmarks.Release;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The figures in the docs. They are also kept as data, so that some can be replaced. */
public final class PublishedFigures {
    private static final ObjectMapper JSON = new ObjectMapper();

    private PublishedFigures() {}

    /**
     * Rewrites the table and the chart.
     *
     * @param benchmarks all that there are, in the order of the table
     */
    public static void update(
            Path home, Collection<String> benchmarks, Map<String, List<Figure>> measured)
            throws IOException {
        Path data = home.resolve("tools/benchmarks/figures.json");
        Map<String, List<Figure>> earlier =
                Files.exists(data)
                        ? JSON.readValue(
                                data.toFile(), new TypeReference<Map<String, List<Figure>>>() {})
                        : Map.of();
        Map<String, List<Figure>> all = new LinkedHashMap<>();
        benchmarks.forEach(
                name ->
                        all.put(
                                name,
                                measured.getOrDefault(
                                        name, earlier.getOrDefault(name, List.of()))));
        // Targets and earlier releases concern those who work on the product, not its users.
        List<Figure> figures =
                all.values().stream()
                        .flatMap(List::stream)
                        .filter(figure -> !figure.baseline().equals(Release.NAME))
                        .map(Figure::withoutTarget)
                        .toList();
        Path page = home.resolve("docs/performance.md");
        Files.writeString(page, Table.replaceIn(Files.readString(page), figures));
        Files.writeString(page.resolveSibling("performance.svg"), Chart.of(figures));
        Files.writeString(
                data, JSON.writerWithDefaultPrettyPrinter().writeValueAsString(all) + "\n");
    }
}
