package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.pipeline.file.ReportNames;
import io.github.flinkworkday.pipeline.settings.ColumnSettings;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/**
 * What a table calls each field of its report. A field keeps its column, and no other field ever
 * gets that one unasked.
 */
@Internal
public final class ColumnNames {
    /** Which stored names follow the file, where it now asks for others. */
    enum Renaming {
        NONE,
        COLUMNS,
        COLUMNS_AND_MEMBERS
    }

    /**
     * The table's columns, or the members of one group. Each part is the prefix of their paths: in
     * the report, in the table now, and in the table after the commit.
     */
    private record Level(String path, String stored, String placed) {
        static final Level TOP = new Level("", "", "");
    }

    private final PipelineTable table;
    private final NamedColumns named;
    private final Renaming renaming;
    private final Map<String, String> storedFields;
    private final Predicate<String> isInReport;
    private final Map<String, String> newAliases = new HashMap<>();
    private final Map<String, String> byField = new HashMap<>();
    private final Map<String, String> fields = new HashMap<>();
    private final Map<String, String> renames = new LinkedHashMap<>();
    private final Map<String, String> fitted = new LinkedHashMap<>();
    private final List<String> outdated = new ArrayList<>();
    private final Map<String, LogicalType> columns;
    private boolean joinsColumns;

    ColumnNames(
            PipelineTable table,
            NamedColumns named,
            StoredState stored,
            Map<String, LogicalType> selected,
            Predicate<String> isInReport,
            Renaming renaming) {
        this.isInReport = isInReport;
        this.table = table;
        this.named = named;
        this.renaming = renaming;
        this.storedFields = stored.properties().fields();
        this.columns = place(Level.TOP, selected, stored.table().loadedColumns());
    }

    /** The columns that loads have made, under the names of their fields. */
    public static Map<String, LogicalType> fieldsOf(StoredState stored) {
        return asFields("", stored.table().loadedColumns(), stored.properties().fields());
    }

    /** For the path of each stored field, the name of its column or member. */
    static Map<String, String> columnsByField(StoredState stored) {
        Map<String, String> names = new LinkedHashMap<>();
        collectNames(
                Level.TOP, stored.table().loadedColumns(), stored.properties().fields(), names);
        return names;
    }

    private static void collectNames(
            Level level,
            Map<String, LogicalType> columns,
            Map<String, String> fields,
            Map<String, String> names) {
        columns.forEach(
                (name, type) -> {
                    String path = level.path + fields.getOrDefault(level.stored + name, name);
                    names.put(path, name);
                    collectNames(
                            new Level(path + ".", level.stored + name + "/", ""),
                            Types.membersOf(type),
                            fields,
                            names);
                });
    }

    /** The table's name for a field that is read, given by its path. */
    public String of(String field) {
        return requireNonNull(byField.get(field));
    }

    public List<String> of(List<String> names) {
        return names.stream().map(this::of).toList();
    }

    /** What the table calls a field until this commit. */
    public String storedNameOf(String field) {
        return renames.entrySet().stream()
                .filter(rename -> rename.getValue().equals(of(field)))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(of(field));
    }

    public String fieldOf(String column) {
        return fields.getOrDefault(column, column);
    }

    /** The fields that are read, in their order, as the table names them. */
    public Map<String, LogicalType> columns() {
        return new LinkedHashMap<>(columns);
    }

    /** The field of each column that is named otherwise, for the bookmark. */
    public Map<String, String> fieldsByColumn() {
        return fields;
    }

    /** From a stored name to its new one. */
    public Map<String, String> renames() {
        return renames;
    }

    /**
     * For each field that gets a column now and can't have the name that it should, the one that it
     * has.
     */
    public Map<String, String> fitted() {
        return fitted;
    }

    /**
     * From the path of a field that the report no longer has to that of the one that now fills its
     * column.
     */
    Map<String, String> newAliases() {
        return newAliases;
    }

    /** Whether a field's values are in two columns, of which it goes back to the first. */
    boolean joinsColumns() {
        return joinsColumns;
    }

    /** The members of groups that keep a name which the file no longer asks for. */
    public List<String> outdated() {
        return outdated;
    }

    /** The name of the view of each column that is to have one. */
    public Map<String, String> childViews() {
        Map<String, String> views = new LinkedHashMap<>();
        columns.forEach(
                (column, type) -> {
                    if (table.options().columns().childViews()
                            && (type instanceof ArrayType || !Types.membersOf(type).isEmpty())) {
                        String wanted = table.tableName().name() + "__" + column;
                        views.put(
                                column,
                                table.destination().takesColumnName(wanted)
                                        ? wanted
                                        : NameRule.firstVariant(wanted, name -> true));
                    }
                });
        return views;
    }

    private static Map<String, LogicalType> asFields(
            String prefix, Map<String, LogicalType> columns, Map<String, String> fields) {
        Map<String, LogicalType> found = new LinkedHashMap<>();
        columns.forEach(
                (name, type) -> {
                    Map<String, LogicalType> members =
                            asFields(prefix + name + "/", Types.membersOf(type), fields);
                    found.put(
                            fields.getOrDefault(prefix + name, name),
                            Types.withMembers(type, members));
                });
        return found;
    }

    private Map<String, LogicalType> place(
            Level level, Map<String, LogicalType> selected, Map<String, LogicalType> stored) {
        Map<String, String> storedByField = new HashMap<>();
        stored.keySet()
                .forEach(
                        name ->
                                storedByField.put(
                                        storedFields.getOrDefault(level.stored + name, name),
                                        name));
        Map<String, String> own = new HashMap<>();
        for (String field : selected.keySet()) {
            Widening.namesake(field, selected.keySet(), storedByField.keySet())
                    .map(storedByField::get)
                    .ifPresent(name -> own.put(field, name));
        }
        Set<String> unread = new HashSet<>(stored.keySet());
        unread.removeAll(new HashSet<>(own.values()));
        Map<String, String> vacated = new HashMap<>();
        for (String field : selected.keySet()) {
            String column = given(level, field).filter(unread::contains).orElse(null);
            String former = storedFields.getOrDefault(level.stored + column, column);
            if (column == null
                    || (own.containsKey(field) && isInReport.test(level.path + former))) {
                continue;
            }
            // The field's alias has changed in Workday, and the file says where it belongs.
            newAliases.put(level.path + former, level.path + field);
            unread.remove(column);
            String second = own.put(field, column);
            if (second != null) {
                vacated.put(second, former);
            }
        }
        unread.forEach(name -> keepStoredField(level, name));
        // A column that the new alias had got for itself stays, as that of the field that is gone.
        vacated.forEach((name, former) -> fields.put(level.placed + name, former));
        unread.addAll(vacated.keySet());
        joinsColumns |= !vacated.isEmpty();
        Map<String, String> chosen = choose(level, selected.keySet(), own, unread);
        Map<String, LogicalType> placed = new LinkedHashMap<>();
        selected.forEach(
                (field, type) -> {
                    String name = requireNonNull(chosen.get(field));
                    if (!name.equals(field)) {
                        fields.put(level.placed + name, field);
                    }
                    Level inner =
                            new Level(
                                    level.path + field + ".",
                                    level.stored + own.get(field) + "/",
                                    level.placed + name + "/");
                    Map<String, LogicalType> storedMembers =
                            own.containsKey(field)
                                    ? Types.membersOf(stored.get(own.get(field)))
                                    : Map.of();
                    placed.put(
                            name,
                            Types.withMembers(
                                    type, place(inner, Types.membersOf(type), storedMembers)));
                });
        chosen.forEach((field, name) -> byField.put(level.path + field, name));
        return placed;
    }

    /**
     * Gives each field a name. Stored names that stay have first choice, then those that the file
     * gives, then the fields' own. A field whose name is taken gets a variant.
     */
    private Map<String, String> choose(
            Level level, Set<String> selected, Map<String, String> own, Set<String> unread) {
        boolean top = level.equals(Level.TOP);
        UnaryOperator<String> fold = NameRule::fold;
        Set<String> taken = unread.stream().map(fold).collect(Collectors.toSet());
        Map<String, String> chosen = new HashMap<>();
        BiConsumer<String, String> assign =
                (field, name) -> {
                    chosen.put(field, name);
                    taken.add(fold.apply(name));
                };
        NameRule rule = new NameRule(table);
        boolean becomeColumns = top || table.options().columns().childViews();
        Predicate<String> isFree =
                name ->
                        !taken.contains(fold.apply(name))
                                && (!becomeColumns || rule.allowsColumn(name));
        for (Map.Entry<String, String> field : own.entrySet()) {
            standing(level, field.getKey(), field.getValue())
                    .ifPresent(kept -> assign.accept(field.getKey(), kept));
        }
        List<String> open =
                selected.stream()
                        .filter(field -> !chosen.containsKey(field))
                        .sorted(Comparator.comparing(field -> given(level, field).isEmpty()))
                        .toList();
        for (String field : open) {
            String wanted = wanted(level, field);
            if (isFree.test(wanted)) {
                assign.accept(field, wanted);
            } else if (given(level, field).isPresent()) {
                throw table.report()
                        .place()
                        .error(
                                "column.%s.name is %s, and in %s that name is taken, reserved or too long. Choose another."
                                        .formatted(
                                                level.path + field, wanted, table.destination()));
            }
        }
        for (String field : open) {
            if (!chosen.containsKey(field)) {
                assign.accept(field, NameRule.firstVariant(wanted(level, field), isFree));
                fitted.put(level.path + field, chosen.get(field));
            }
            if (top && own.containsKey(field) && !own.get(field).equals(chosen.get(field))) {
                renames.put(own.get(field), chosen.get(field));
            }
        }
        return chosen;
    }

    /**
     * The name under which a field goes on filling its stored column; empty if that is to be
     * renamed.
     */
    private Optional<String> standing(Level level, String field, String stored) {
        String wanted = wanted(level, field);
        boolean isGiven = given(level, field).isPresent();
        if (!isGiven && wanted.equals(field) && !storedFields.containsKey(level.stored + stored)) {
            // The destination itself follows a name that has changed in letter case alone.
            return Optional.of(field);
        } else if (stored.equals(wanted) || (!isGiven && NameRule.isVariant(stored, wanted))) {
            return Optional.of(stored);
        } else if (renaming == Renaming.COLUMNS_AND_MEMBERS
                || (renaming == Renaming.COLUMNS && level.equals(Level.TOP))) {
            return Optional.empty();
        }
        outdated.add(level.path + field);
        return Optional.of(stored);
    }

    private String wanted(Level level, String field) {
        return given(level, field)
                .orElseGet(
                        () ->
                                table.options().columns().snakeCase()
                                        ? ReportNames.snakeCase(field)
                                        : field);
    }

    private Optional<String> given(Level level, String field) {
        return named.settingsOf(level.path + field).map(ColumnSettings.Field::name);
    }

    private void keepStoredField(Level level, String name) {
        storedFields.forEach(
                (path, field) -> {
                    if ((path + "/").startsWith(level.stored + name + "/")) {
                        fields.put(level.placed + path.substring(level.stored.length()), field);
                    }
                });
    }
}
