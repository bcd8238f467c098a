package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.pipeline.file.ReportNames;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.SweepOptions;
import io.github.flinkworkday.pipeline.state.Attempt;
import io.github.flinkworkday.pipeline.state.RunHistory;

import org.apache.flink.annotation.Internal;

import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A pipeline's tables as dbt's {@code sources.yml}. Freshness comes from the history of runs, since
 * a table's {@code _loaded_at} stands still when nothing changes.
 */
@Internal
public final class DbtSources {
    /** For dbt to run, on any of its adapters. A run whose sweep failed does not count. */
    private static final String LAST_SUCCESS =
            """
        select max(ended_at) from {{ this.replace_path(identifier='%s') }}
        where table_name = '%s' and result = 'done' and update_kind not in ('%s')
        and run_id not in (select run_id from {{ this.replace_path(identifier='%1$s') }}
        where table_name = '%2$s' and update_kind = 'sweep' and result <> 'done')
        """;

    /** A schema. A lake's database is what each engine calls it, so only the file can name it. */
    private record Place(String catalog, String database, String schema) {
        static Place of(PipelineTable table, UnaryOperator<String> databaseAt) {
            String catalog = table.report().destination().catalog();
            String location = table.destination().toString();
            boolean isLake = location.matches("(?s)(iceberg|delta):.*");
            return new Place(
                    catalog,
                    isLake ? catalog : databaseAt.apply(location),
                    asStored(table, table.tableName().schema()));
        }

        String nameAmong(Set<Place> all) {
            boolean shared = all.stream().filter(other -> other.schema.equals(schema)).count() > 1;
            return shared ? catalog + "_" + schema : schema;
        }
    }

    private static final String CHECKED_AT =
            """
            select max(checked_at) from {{ this.replace_path(identifier='%s') }}
            where table_name = '%s'
            """;

    private DbtSources() {}

    /**
     * @param databaseAt gives the name of the database at a warehouse's location
     */
    public static String of(List<PipelineTable> tables, UnaryOperator<String> databaseAt) {
        Map<Place, List<PipelineTable>> byPlace =
                tables.stream()
                        .collect(
                                Collectors.groupingBy(
                                        table -> Place.of(table, databaseAt),
                                        LinkedHashMap::new,
                                        Collectors.toList()));
        List<Object> sources = new ArrayList<>();
        byPlace.forEach(
                (place, own) -> sources.add(source(place, place.nameAmong(byPlace.keySet()), own)));
        return new Dump(
                        DumpSettings.builder()
                                .setDefaultFlowStyle(FlowStyle.BLOCK)
                                .setIndicatorIndent(2)
                                .setIndentWithIndicator(true)
                                .setSplitLines(false)
                                .build())
                .dumpToString(inOrder("version", 2, "sources", sources));
    }

    private static Map<String, Object> source(
            Place place, String name, List<PipelineTable> tables) {
        Map<String, Object> source = inOrder("name", text(name));
        if (!place.database().isEmpty()) {
            source.put("database", text(place.database()));
        }
        source.put("schema", text(place.schema()));
        source.put("quoting", inOrder("schema", true, "identifier", true));
        source.put(
                "tables",
                Stream.concat(
                                tables.stream().map(DbtSources::table),
                                tables.stream()
                                        .filter(DbtSources::isSwept)
                                        .map(DbtSources::sweepsOf))
                        .toList());
        return source;
    }

    /** Delta Lake and Iceberg in a folder store the names of schemas and tables in lower case. */
    private static String asStored(PipelineTable table, String name) {
        String location = table.destination().toString();
        boolean lowerCase =
                location.startsWith("delta:")
                        || (location.startsWith("iceberg:") && table.destination().isLocal());
        return lowerCase ? name.toLowerCase(Locale.ROOT) : name;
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
        Map<String, Object> entry = inOrder("name", text(name));
        String stored = asStored(table, name);
        if (!stored.equals(name)) {
            entry.put("identifier", text(stored));
        }
        entry.put(
                "description",
                text("The Workday report " + ReportNames.of(table.report().url()) + "."));
        entry.put("config", config);
        return entry;
    }

    private static boolean isSwept(PipelineTable table) {
        return table.shape() != Shape.Kind.SNAPSHOT
                && table.options().sweeps().reach() != SweepOptions.Reach.NONE;
    }

    /**
     * A source has one age, so the time since which all of a table's days are checked is a second
     * one.
     */
    private static Map<String, Object> sweepsOf(PipelineTable table) {
        String name = table.tableName().name();
        long hours = table.options().sweeps().longestWait().plusHours(1).minusMillis(1).toHours();
        return inOrder(
                "name",
                text(name + "__checked"),
                "identifier",
                text(asStored(table, name)),
                "config",
                inOrder(
                        "loaded_at_query",
                        CHECKED_AT.formatted(RunHistory.TABLE, text(name.replace("'", "''"))),
                        "freshness",
                        inOrder("error_after", inOrder("count", hours, "period", "hour"))));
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
