package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.plan.Calls;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.catalog.CatalogBaseTable;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What decides a load's rows: its options and columns, the views, connectors and functions that it
 * uses, and some settings of the session. A digest of each part is kept among the table's
 * properties, so that rows of old and new logic are not mixed.
 */
@Internal
public final class LogicDigests {
    private static final String PREFIX = "logic.";
    private static final String COLUMN = PREFIX + "the new column ";
    private static final String SOURCE = "the source";

    /** Release 0.2.0 put it in place of a digest once a load had run under another. */
    private static final String MIXED = "mixed";

    /**
     * The words of those options of connectors that say how rows are read or written. Any other
     * option may say which rows, or what they hold.
     */
    private static final Set<String> HOW_IT_IS_READ =
            Set.of(
                    "access",
                    "backoff",
                    "batch",
                    "buffer",
                    "cache",
                    "changelog",
                    "credentials",
                    "cursor",
                    "deletes",
                    "driver",
                    "fetch",
                    "http",
                    "lookup",
                    "oauth",
                    "parallelism",
                    "password",
                    "poll",
                    "retries",
                    "retry",
                    "secret",
                    "sink",
                    "spool",
                    "timeout",
                    "token",
                    "user",
                    "username",
                    "window",
                    "xsd");

    /** By property name, which after its prefix is how a message names the part. */
    private final Map<String, String> parts = new TreeMap<>();

    public LogicDigests(LoadDefinition load, Sources sources) {
        // Keeping a history changes what becomes of old rows, and not what the rows are.
        add("'load.write'", load.write == WriteMode.INSERT_NEW);
        add("'load.delete-when'", load.deleteWhen);
        add("'load.sequence-by'", load.sequenceBy);
        add("'load.group'", load.group);
        add("the key", new TreeSet<>(load.key));
        for (Feed feed : load.feeds) {
            String whose = feed.dataflow.equals(Dataflow.DEFAULT) ? "" : " of " + feed.dataflow;
            add(SOURCE + whose, List.of(feed.source, feed.changes));
            add("the cursor" + whose, feed.cursor);
        }
        for (TableName relation : sources.readThrough(load.inputs())) {
            sources.queryOf(relation)
                    .map(query -> FlinkSql.renameCatalog(query, sources.catalogName, "catalog"))
                    .or(() -> sources.ownQueryOf(relation))
                    .ifPresent(query -> add("the view " + relation, query));
            sources.find(relation).ifPresent(table -> addConnector(relation, table));
        }
        if (load.pit == null) {
            sources.columnsOf(load.table).stream()
                    .filter(name -> !RowColumns.OF_LOADS.contains(name))
                    .forEach(name -> parts.put(COLUMN + name, ""));
        }
    }

    /** With the parts that only the plans show. */
    public LogicDigests(LoadDefinition load, Sources sources, LoadAnalysis analysis, Jobs jobs) {
        this(load, sources);
        Set<String> constants = new TreeSet<>();
        for (Calls calls : analysis.plans.calls()) {
            constants.addAll(calls.constants());
            if (calls.dependOnTimeZone()) {
                add("the session's time zone", jobs.timeZone().normalized());
            }
            if (calls.haveCast()) {
                addSetting(jobs, ExecutionConfigOptions.TABLE_EXEC_LEGACY_CAST_BEHAVIOUR);
            }
        }
        Map<String, String> code = new TreeMap<>();
        analysis.plans
                .functions()
                .forEach(
                        (name, function) ->
                                code.put(name, Digest.of(List.of(function.classFiles))));
        if (!code.isEmpty()) {
            add("a function", code);
            addSetting(jobs, PipelineOptions.GLOBAL_JOB_PARAMETERS);
        }
        if (!load.keepsRows() && !analysis.follows()) {
            add("a constant, such as today's date", constants);
        }
    }

    private void addSetting(Jobs jobs, ConfigOption<?> option) {
        Object value = jobs.setting(option);
        add(
                "'" + option.key() + "'",
                value instanceof Map ? new TreeMap<>((Map<?, ?>) value) : value);
    }

    private void addConnector(TableName name, CatalogBaseTable table) {
        Map<String, String> bearing = new TreeMap<>(table.getOptions());
        bearing.keySet().removeIf(key -> !saysWhatIsRead(key));
        if (!bearing.isEmpty()) {
            add("the options of " + name, bearing);
        }
        for (Schema.UnresolvedColumn column : table.getUnresolvedSchema().getColumns()) {
            if (!(column instanceof Schema.UnresolvedPhysicalColumn)) {
                add("the column " + column.getName() + " of " + name, column);
            }
        }
    }

    private static boolean saysWhatIsRead(String key) {
        // The rest of a prompt's or column's option is a name that a person has chosen.
        boolean namesSomething =
                Stream.of("prompt.", "column.", "partition.").anyMatch(key::startsWith);
        return namesSomething
                || (!LoadDefinition.isLoadOption(key)
                        && Collections.disjoint(Arrays.asList(key.split("[.-]")), HOW_IT_IS_READ));
    }

    private void add(String name, @Nullable Object part) {
        parts.put(PREFIX + name, Digest.of(Collections.singletonList(part)));
    }

    public static boolean isKeptIn(Map<String, String> properties) {
        return properties.keySet().stream().anyMatch(name -> name.startsWith(PREFIX));
    }

    /** A column that was dropped has lost its values, so it is new if it comes back. */
    public static boolean forgetDroppedColumns(Map<String, String> properties, StoredTable table) {
        return properties
                .keySet()
                .removeIf(
                        name ->
                                name.startsWith(COLUMN)
                                        && table.column(name.substring(COLUMN.length())).isEmpty());
    }

    /** The parts that are not as they were for all rows that have been loaded. */
    public List<String> changedSince(Map<String, String> properties) {
        return changed(properties).stream()
                .map(name -> name.substring(PREFIX.length()))
                .collect(Collectors.toList());
    }

    /** Notes this logic as that of all rows. */
    public void beginIn(Map<String, String> properties) {
        properties.keySet().removeIf(name -> name.startsWith(PREFIX));
        properties.putAll(parts);
    }

    public String digest() {
        return Digest.of(List.of(parts));
    }

    /**
     * A new view or dataflow is no change by itself: its reader has changed, or it has a mark of
     * its own.
     */
    private Set<String> changed(Map<String, String> properties) {
        Set<String> changed = new TreeSet<>();
        properties.forEach(
                (name, kept) -> {
                    if (name.startsWith(PREFIX) && (kept.equals(MIXED) || differs(name, kept))) {
                        changed.add(name);
                    }
                });
        if (isKeptIn(properties)) {
            parts.keySet().stream()
                    .filter(name -> name.startsWith(COLUMN) && !properties.containsKey(name))
                    .forEach(changed::add);
        }
        return changed;
    }

    /**
     * The rows of a dataflow that is gone are still there, which is right only if another reads its
     * source.
     */
    private boolean differs(String name, String kept) {
        if (parts.containsKey(name)) {
            return !parts.get(name).equals(kept);
        }
        return name.startsWith(PREFIX + SOURCE) && !parts.containsValue(kept);
    }
}
