package io.github.flinkworkday.cli.sql;

import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CollectModifyOperation;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What tells one streaming job from another. Options and queries may hold secrets, so only their
 * hashes are kept.
 *
 * @param sinks one hash for each place that the job writes to
 * @param query a hash of what it computes, whatever the statement's spelling and hints
 * @param createsSink whether a sink does not exist until the statement makes it
 * @param clock see {@link ClockInQuery}
 */
record InsertPlan(
        Set<String> sinks,
        String query,
        boolean isEndless,
        boolean createsSink,
        Optional<String> clock) {
    /** Options of a sink that say how it is written, not where it is. */
    private static final Pattern TUNING =
            Pattern.compile(
                    "(sink|scan|lookup|connection|load)\\..*|driver|.*(user|password|secret|token|jaas).*");

    /**
     * The planner's count of its operators, and all that follows a scan's table: columns that the
     * query may not use, and hints.
     */
    private static final Pattern INCIDENTAL =
            Pattern.compile("^\\[\\d+]:|(?<=]]), fields=\\[.*", Pattern.DOTALL);

    /**
     * @param warehouse the address of the catalog whose own tables have no connector
     */
    static InsertPlan of(
            List<ModifyOperation> inserts, SessionEnvironment session, String warehouse) {
        List<ModifyOperation> queries =
                inserts.stream()
                        .map(ModifyOperation::getChild)
                        .filter(Objects::nonNull)
                        .<ModifyOperation>map(CollectModifyOperation::new)
                        .toList();
        List<Transformation<?>> steps =
                session.translate(queries).stream()
                        .flatMap(sink -> sink.getInputs().stream())
                        .flatMap(last -> last.getTransitivePredecessors().stream())
                        .toList();
        String job = session.settings().getOptional(PipelineOptions.NAME).orElse("");
        List<String> sinks =
                inserts.stream()
                        .map(insert -> hash(job + "\n" + placeOf(insert, warehouse)))
                        .toList();
        String operators =
                steps.stream()
                        .map(Transformation::getDescription)
                        .filter(Objects::nonNull)
                        .map(description -> INCIDENTAL.matcher(description).replaceAll(""))
                        .collect(Collectors.joining("\n"));
        List<String> results =
                queries.stream()
                        .map(
                                query ->
                                        query.getChild()
                                                .getResolvedSchema()
                                                .toSourceRowDataType()
                                                .toString())
                        .toList();
        return new InsertPlan(
                Set.copyOf(sinks),
                hash(sinks + operators + results),
                steps.stream().anyMatch(InsertPlan::isEndless),
                inserts.stream()
                        .anyMatch(
                                insert ->
                                        session.tableMadeBy(insert).isPresent()
                                                || insert instanceof ReplaceTableAsOperation),
                ClockInQuery.among(steps));
    }

    private static boolean isEndless(Transformation<?> step) {
        return step instanceof WithBoundedness source
                && source.getBoundedness() != Boundedness.BOUNDED;
    }

    private static String placeOf(ModifyOperation insert, String warehouse) {
        if (insert instanceof SinkModifyOperation sink) {
            ContextResolvedTable table = sink.getContextResolvedTable();
            return placeOf(table.getIdentifier(), table.getTable().getOptions(), warehouse);
        }
        CreateTableOperation creation =
                insert instanceof ReplaceTableAsOperation replacing
                        ? replacing.getCreateTableOperation()
                        : ((CreateTableASOperation) insert).getCreateTableOperation();
        return placeOf(
                creation.getTableIdentifier(), creation.getCatalogTable().getOptions(), warehouse);
    }

    /** A table whose options say where it is stays the same under another name. */
    private static String placeOf(
            ObjectIdentifier name, Map<String, String> options, String warehouse) {
        Map<String, String> place = new TreeMap<>(options);
        place.keySet().removeIf(TUNING.asMatchPredicate());
        return place.containsKey("connector") && place.size() > 1
                ? place.toString()
                : warehouse + "\n" + name.asSerializableString();
    }

    private static String hash(String text) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }
}
