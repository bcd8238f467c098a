package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.pipeline.file.ReportNames;
import io.github.flinkworkday.pipeline.history.Attempt;
import io.github.flinkworkday.pipeline.history.RunHistory;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A pipeline's tables as dbt's {@code sources.yml}. Freshness comes from the history of runs, since
 * a table's {@code _loaded_at} stands still when nothing changes.
 */
@Internal
public final class DbtSources {
    /** For dbt to run, on any of its adapters. */
    private static final String LAST_SUCCESS =
            """
        select max(ended_at) from {{ this.replace_path(identifier='%s') }}
        where table_name = '%s' and result = 'done' and update_kind not in ('%s')
        """;

    private DbtSources() {}

    public static String of(List<PipelineTable> tables) {
        Map<List<String>, List<PipelineTable>> bySchema =
                tables.stream()
                        .collect(
                                Collectors.groupingBy(
                                        table ->
                                                List.of(
                                                        table.report().destination().catalog(),
                                                        table.tableName().schema()),
                                        LinkedHashMap::new,
                                        Collectors.toList()));
        List<Object> sources = new ArrayList<>();
        bySchema.forEach(
                (place, own) -> {
                    boolean nameIsShared =
                            bySchema.keySet().stream()
                                            .filter(other -> other.get(1).equals(place.get(1)))
                                            .count()
                                    > 1;
                    sources.add(
                            inOrder(
                                    "name",
                                    text(nameIsShared ? String.join("_", place) : place.get(1)),
                                    "schema",
                                    text(place.get(1)),
                                    "quoting",
                                    inOrder("schema", true, "identifier", true),
                                    "tables",
                                    own.stream().map(DbtSources::table).toList()));
                });
        return new Dump(
                        DumpSettings.builder()
                                .setDefaultFlowStyle(FlowStyle.BLOCK)
                                .setIndicatorIndent(2)
                                .setIndentWithIndicator(true)
                                .setSplitLines(false)
                                .build())
                .dumpToString(inOrder("version", 2, "sources", sources));
    }

    private static Map<String, Object> table(PipelineTable table) {
        String name = table.tableName().name();
        Map<String, Object> config =
                inOrder(
                        "loaded_at_query",
                        LAST_SUCCESS.formatted(
                                RunHistory.TABLE,
                                text(name.replace("'", "''")),
                                String.join("', '", Attempt.PARTIAL_UPDATES)));
        table.options()
                .freshness()
                .ifPresent(
                        limit ->
                                config.put(
                                        "freshness",
                                        inOrder(
                                                "error_after",
                                                inOrder(
                                                        "count",
                                                        (limit.toSeconds() + 59) / 60,
                                                        "period",
                                                        "minute"))));
        return inOrder(
                "name",
                text(name),
                "description",
                text("The Workday report " + ReportNames.of(table.report().url()) + "."),
                "config",
                config);
    }

    /** dbt renders its YAML with Jinja. */
    private static String text(String text) {
        return text.replace("{", "{{ '{' }}");
    }

    private static Map<String, Object> inOrder(Object... keysAndValues) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            map.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return map;
    }
}
