package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.settings.ColumnSettings;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.table.types.logical.LogicalType;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Matches the names in a pipeline file, which may be in another letter case, with a report's
 * fields.
 */
final class NamedColumns {
    private final Report report;
    private final List<String> included;
    private final List<String> excluded;
    private final List<String> hashed;
    private final ColumnSettings settings;

    /** The fields that the XSD lists, without the columns that are made for ids. */
    private final Set<String> real;

    /** The paths of all fields that are known so far. */
    private final Set<String> paths = new LinkedHashSet<>();

    NamedColumns(PipelineTable table, Collection<String> real) {
        this.real = Set.copyOf(real);
        this.settings = table.options().columns();
        this.report = table.report();
        this.included = report.table().includeColumns();
        this.excluded = report.table().excludeColumns();
        this.hashed = table.options().hashedPaths();
    }

    void know(Collection<String> fieldPaths) {
        paths.clear();
        paths.addAll(fieldPaths);
    }

    /** The report's spelling of a name. One that is exactly a field's means no other. */
    static Optional<String> find(String name, Collection<String> names) {
        return names.contains(name)
                ? Optional.of(name)
                : names.stream().filter(name::equalsIgnoreCase).findFirst();
    }

    boolean isChosen(String path) {
        List<String> meant = withItsInstance(path);
        return included.isEmpty()
                ? meant.stream().noneMatch(each -> isAmong(each, excluded))
                : meant.stream()
                        .anyMatch(each -> included.stream().anyMatch(name -> overlap(each, name)));
    }

    /** The names, as they were typed, of the fields that must not be stored in clear. */
    List<String> guarded() {
        return Stream.concat(excluded.stream(), hashed.stream()).toList();
    }

    /** Whether the file says which column the field is to fill. */
    boolean hasGivenName(String path) {
        return settingsOf(path).map(ColumnSettings.Field::name).isPresent();
    }

    /** Whether the file gives this name to a field beside the one with that path. */
    boolean givesToSibling(String name, String path) {
        return settings.fields().entrySet().stream()
                .anyMatch(
                        field ->
                                name.equals(field.getValue().name())
                                        && !field.getKey().equalsIgnoreCase(path)
                                        && Types.groupOf(field.getKey())
                                                .equalsIgnoreCase(Types.groupOf(path)));
    }

    /** Whether the file asks for this very field. */
    boolean isMentioned(String path) {
        return isAmong(path, included) || settingsOf(path).isPresent();
    }

    Optional<ColumnSettings.Field> settingsOf(String path) {
        return settings.fields().keySet().stream()
                .filter(name -> isAmong(path, List.of(name)))
                .findFirst()
                .map(settings.fields()::get);
    }

    /** The type that the file gives a field, or else the one that was found. */
    LogicalType typeOf(String path, LogicalType found) {
        return settingsOf(path).map(ColumnSettings.Field::type).orElse(found);
    }

    /** The report's own {@code column.<field>} options that name no field known so far. */
    Map<String, ColumnSettings.Field> straySettings() {
        Map<String, ColumnSettings.Field> stray = new LinkedHashMap<>(settings.fields());
        stray.entrySet()
                .removeIf(
                        field ->
                                field.getValue().shared()
                                        || find(field.getKey(), paths).isPresent());
        return stray;
    }

    boolean isHashed(String path) {
        return isHashedBy(hashed, path);
    }

    /** Whether these names, as the value of {@code hash-columns}, would hash the field. */
    boolean isHashedBy(List<String> names, String path) {
        return withItsInstance(path).stream().anyMatch(each -> isAmong(each, names));
    }

    /** What the file says of an instance holds for the columns of its ids too. */
    private List<String> withItsInstance(String path) {
        return Stream.concat(
                        Stream.of(path),
                        settings.idTypes().stream()
                                .filter(type -> path.endsWith("_" + type) && !real.contains(path))
                                .map(type -> path.substring(0, path.length() - type.length() - 1)))
                .toList();
    }

    /** A misspelt name would let the very values through that it is meant to keep out. */
    void refuseNearMisses(Collection<String> real, Collection<String> suspects) {
        List<String> guarded = guarded();
        List<String> open =
                suspects.stream().filter(path -> find(path, guarded).isEmpty()).toList();
        for (String name : guarded) {
            List<String> near =
                    open.stream().filter(path -> Errors.mayBeMeantBy(name, path)).toList();
            String guess = find(name, real).isPresent() ? "" : Errors.didYouMean(name, near);
            if (!guess.isEmpty()) {
                throw report.place()
                        .error(
                                "The report has no column %s to exclude or hash.%s If not, remove that name, or list the columns to load in include_columns."
                                        .formatted(name, guess));
            }
        }
    }

    private boolean isAmong(String path, List<String> typed) {
        return typed.stream()
                .anyMatch(
                        name ->
                                name.equals(path)
                                        || (name.equalsIgnoreCase(path) && !paths.contains(name)));
    }

    /** Whether the path is the included one, lies within it, or is a group around it. */
    private boolean overlap(String path, String name) {
        String meant = find(name, paths).orElse(name) + ".";
        return meant.startsWith(path + ".") || (path + ".").startsWith(meant);
    }
}
