package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Adds reports to the text of a pipeline file, and leaves every line that it has as it is. */
@Internal
public final class ReportAppender {
    private ReportAppender() {}

    /**
     * Puts the entries after the last report of the file's last pipeline.
     *
     * @param entries gives items of a YAML list, with their dashes in the first column, for the
     *     destination_schema of that last report as it is written, or null
     */
    public static String append(String name, String text, Function<String, String> entries) {
        SequenceNode objects = lastReports(name, text);
        Node last = objects.getValue().get(objects.getValue().size() - 1);
        String schema =
                members(last, "report")
                        .flatMap(report -> members(report, "destination_schema"))
                        .filter(ScalarNode.class::isInstance)
                        .map(value -> ((ScalarNode) value).getValue())
                        .findFirst()
                        .orElse(null);
        Mark start = objects.getStartMark().orElseThrow();
        List<String> lines = new ArrayList<>(text.lines().toList());
        int first = last.getStartMark().orElseThrow().getLine();
        int dash =
                IntStream.iterate(first, line -> line >= start.getLine(), line -> line - 1)
                        .filter(line -> lines.get(line).stripLeading().startsWith("-"))
                        .map(line -> indentOf(lines.get(line)))
                        .findFirst()
                        .orElseThrow();
        int end = first + 1;
        for (int line = end; line < lines.size(); line++) {
            String content = lines.get(line).strip();
            if (!content.isEmpty() && indentOf(lines.get(line)) > dash) {
                end = line + 1;
            } else if (!content.isEmpty() && !content.startsWith("#")) {
                break;
            }
        }
        lines.addAll(end, entries.apply(schema).indent(dash).lines().toList());
        return String.join("\n", lines) + "\n";
    }

    private static SequenceNode lastReports(String name, String text) {
        ExplainedException noPlace =
                new Place(name, 0)
                        .error(
                                "There is no list of reports, one below the other, under resources.pipelines to add to. Leave out --append, and paste the report where it belongs.");
        LoadSettings settings =
                LoadSettings.builder()
                        .setBufferSize(text.length() + 1)
                        .setCodePointLimit(Integer.MAX_VALUE)
                        .build();
        try {
            return new Compose(settings)
                    .composeString(text).stream()
                            .flatMap(root -> members(root, "resources"))
                            .flatMap(resources -> members(resources, "pipelines"))
                            .flatMap(pipelines -> members(pipelines, null))
                            .flatMap(pipeline -> members(pipeline, "ingestion_definition"))
                            .flatMap(ingestion -> members(ingestion, "objects"))
                            .filter(SequenceNode.class::isInstance)
                            .map(SequenceNode.class::cast)
                            .filter(ReportAppender::listsReportsLineByLine)
                            .reduce((earlier, later) -> later)
                            .orElseThrow(() -> noPlace);
        } catch (YamlEngineException e) {
            throw noPlace;
        }
    }

    private static boolean listsReportsLineByLine(SequenceNode list) {
        Stream<Node> reports = list.getValue().stream().flatMap(item -> members(item, "report"));
        return list.getFlowStyle() == FlowStyle.BLOCK && reports.findAny().isPresent();
    }

    /** The values under a key, or with null under any. */
    private static Stream<Node> members(Node parent, @Nullable String key) {
        List<NodeTuple> fields =
                parent instanceof MappingNode mapping ? mapping.getValue() : List.of();
        return fields.stream()
                .filter(field -> key == null || hasKey(field, key))
                .map(NodeTuple::getValueNode);
    }

    private static boolean hasKey(NodeTuple field, String key) {
        return field.getKeyNode() instanceof ScalarNode typed
                && Yaml.canonical(typed.getValue()).equals(key);
    }

    private static int indentOf(String line) {
        return line.length() - line.stripLeading().length();
    }
}
