package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.columns.NamedColumns.find;

/**
 * Every field that a report is known to have, before any is left out or hashed. A field's type
 * comes from the XSD, else from the table, else from the rows.
 */
final class KnownFields {
    private final PipelineTable table;
    private final NamedColumns named;
    private final Specification source;
    private final List<String> partitionColumns;

    /** The fields that the XSD lists; null without an XSD. */
    @Nullable private final RowType listed;

    /** The table's columns, by the names of their fields; none in a full refresh. */
    private final Map<String, LogicalType> stored;

    private final Map<String, LogicalType> types = new LinkedHashMap<>();

    /** The paths that the XSD lists, and those that rows of this update had. */
    private final Set<String> listedPaths = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final Set<String> seenPaths = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    /**
     * @param unlisted the stored fields that rows had although the XSD did not list them
     */
    KnownFields(
            PipelineTable table,
            Specification described,
            Map<String, LogicalType> stored,
            Set<String> unlisted) {
        LogicalType number = table.options().columns().number();

        this.table = table;
        this.stored = stored;
        this.source = withIds(table, described);
        this.listed = source.fields(number).orElse(null);
        this.named =
                new NamedColumns(
                        table,
                        described
                                .fields(number)
                                .map(Types::fieldsOf)
                                .map(Types::paths)
                                .orElse(List.of()));
        this.partitionColumns = table.options().partitionColumns();
        table.options().axes().forEach(this::declarePartition);
        listedPaths.addAll(partitionColumns);
        if (listed != null) {
            listedPaths.addAll(Types.paths(Types.fieldsOf(listed)));
            Types.fieldsOf(listed)
                    .forEach((name, type) -> types.put(name, withStoredMembers(name, type)));
        }
        stored.forEach(
                (name, type) -> {
                    if ((listed == null || unlisted.contains(name))
                            && find(name, ownFields()).isEmpty()) {
                        types.putIfAbsent(name, type);
                    }
                });
        named.know(paths());
    }

    /** What the file says of these fields. */
    NamedColumns named() {
        return named;
    }

    Specification source() {
        return source;
    }

    boolean hasXsd() {
        return listed != null;
    }

    Map<String, LogicalType> types() {
        return Collections.unmodifiableMap(types);
    }

    Map<String, LogicalType> stored() {
        return stored;
    }

    List<String> paths() {
        return Types.paths(types);
    }

    /** Whether the field is certain to exist: the XSD lists it, or it is a partition's column. */
    boolean isListed(String name) {
        return partitionColumns.contains(name)
                || (listed != null && listed.getFieldIndex(name) >= 0);
    }

    /** Whether the XSD lists the path, or a row of this update had it. */
    boolean isInReport(String path) {
        return listedPaths.contains(path) || seenPaths.contains(path);
    }

    /** Adds a field that the file names, unless it is known already. */
    void assume(String name, LogicalType type) {
        types.putIfAbsent(name, type);
    }

    /** Adds the fields that a response had. */
    void learn(RowType seen) {
        Map<String, LogicalType> fields = Types.fieldsOf(seen);
        List<String> met = Types.paths(fields);
        seenPaths.addAll(met);
        List<String> familiar = paths();
        Stream<String> certain =
                familiar.stream()
                        .filter(
                                path ->
                                        isListed(path)
                                                || stored.containsKey(path)
                                                || path.contains("."));
        boolean loadsNewFields = table.report().table().includeColumns().isEmpty();
        List<String> newcomers =
                met.stream().filter(path -> loadsNewFields && !familiar.contains(path)).toList();
        named.refuseNearMisses(Stream.concat(met.stream(), certain).toList(), newcomers);
        fields.forEach((name, field) -> learn(name, field, fields.keySet()));
        named.know(paths());
    }

    private void learn(String name, LogicalType field, Set<String> seen) {
        // A field whose name changed only in letter case takes the old one's place.
        types.keySet()
                .removeIf(
                        old -> old.equalsIgnoreCase(name) && !seen.contains(old) && !isListed(old));
        LogicalType before = types.getOrDefault(name, stored.getOrDefault(name, field));
        types.put(name, Types.including(before, field));
    }

    /** A connection's {@code columns.ids} serve those of its reports that are XML. */
    private static Specification withIds(PipelineTable table, Specification source) {
        List<String> idTypes = table.options().columns().idTypes();
        boolean own = table.report().options().containsKey("columns.ids");
        return idTypes.isEmpty() || (!own && !source.carriesIds())
                ? source
                : source.withIds(idTypes);
    }

    private void declarePartition(Axis axis) {
        if (axis.column == null) {
            return;
        }
        if (listed != null && listed.getFieldIndex(axis.column) >= 0) {
            throw table.report()
                    .place()
                    .error(
                            "partition.%s would take the place of the report's field of that name. Give the partition another name."
                                    .formatted(axis.column));
        }
        types.put(axis.column, axis.dated ? new DateType() : Types.TEXT);
    }

    /** The fields that are not a partition's column. */
    private List<String> ownFields() {
        return types.keySet().stream().filter(name -> !partitionColumns.contains(name)).toList();
    }

    private LogicalType withStoredMembers(String name, LogicalType type) {
        return type.getChildren().isEmpty()
                ? type
                : Widening.common(type, stored.getOrDefault(name, type)).orElse(type);
    }
}
