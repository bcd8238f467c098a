package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.destination.Eraser;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static java.util.Objects.requireNonNull;

/**
 * What this library knows about a table beyond what the warehouse does. Immutable, and stored as
 * one flat JSON object whose keys are {@code section.name}.
 */
@Internal
public final class TableRecord {
    public static final TableRecord EMPTY = new TableRecord(Map.of());

    /** A group of entries. The names are part of the stored format. */
    @Internal
    public enum Section {
        /** Flink's type of each column. */
        TYPE,
        /**
         * Those of the columns that a person declared in Flink SQL, and that no load has filled.
         */
        DECLARED,
        /** The columns of the key, by position. */
        KEY,
        /** The {@link Flag}s that are set, and the time of the last commit. */
        STATE,
        /** Whatever the caller of a commit keeps with the table. */
        PROPERTY,
        /** For each column by which people were erased, what the caller remembers of them. */
        ERASED,
        /** The options that define the table's load. */
        LOAD,
        /** The dataflows that those options define. */
        DATAFLOW,
        /**
         * For each of its {@link ChildViews}, a fingerprint of the query, and the column that it
         * shows.
         */
        VIEW,
        /** From when on the table's changes are tracked, if they are. */
        CHANGES,
        /** The definition of a view or of a table with a connector. */
        FLINK;

        private String prefix() {
            return name().toLowerCase(Locale.ROOT) + ".";
        }
    }

    /** A fact about a table. The names are part of the stored format. */
    @Internal
    public enum Flag {
        /** It has an increment log. */
        LOGGED,
        /** It has {@code _loaded_at} from this library. */
        STAMPED,
        /** It keeps every version of a key. */
        HISTORY,
        /** It has been given a column that marks deleted rows. */
        SOFT_DELETES,
        /** It is a history whose key changed, and some old versions have NULL in the new one. */
        OUTGROWN_KEY
    }

    private static final String LAST_COMMIT = "last-commit";
    private static final String LEFT_ROWS = "left-rows";

    private final Map<String, String> entries;

    public TableRecord(Map<String, String> entries) {
        this.entries = entries;
    }

    public Map<String, String> section(Section section) {
        Map<String, String> found = new TreeMap<>();
        entries.forEach(
                (key, value) -> {
                    if (key.startsWith(section.prefix())) {
                        found.put(key.substring(section.prefix().length()), value);
                    }
                });
        return found;
    }

    public TableRecord with(Section section, Map<String, String> values) {
        Map<String, String> changed = new TreeMap<>(entries);
        changed.keySet().removeIf(key -> key.startsWith(section.prefix()));
        values.forEach((key, value) -> changed.put(section.prefix() + key, value));
        return new TableRecord(changed);
    }

    public Map<String, String> properties() {
        Map<String, String> properties = section(Section.PROPERTY);
        section(Section.ERASED)
                .forEach((column, people) -> properties.put(Eraser.ERASED + column, people));
        return properties;
    }

    /** Leaves as they are the properties that say who was erased. */
    public TableRecord withProperties(Map<String, String> properties) {
        Map<String, String> others = new HashMap<>(properties);
        others.keySet().removeIf(name -> name.startsWith(Eraser.ERASED));
        return with(Section.PROPERTY, others);
    }

    /** With those too that say who was erased. */
    public TableRecord withAllProperties(Map<String, String> properties) {
        return withProperties(properties)
                .with(Section.ERASED, new TableRecord(properties).section(Section.ERASED));
    }

    /** Whether the table is the target of a load in Flink SQL. */
    public boolean hasLoad() {
        return !section(Section.LOAD).isEmpty();
    }

    public boolean has(Flag flag) {
        return entries.containsKey(Section.STATE.prefix() + flag.name());
    }

    public TableRecord with(Flag flag, boolean set) {
        return withState(flag.name(), set ? "true" : null);
    }

    /** Whether the rows live elsewhere, and the warehouse keeps only the definition. */
    public boolean isExternal() {
        return !section(Section.FLINK).isEmpty();
    }

    public List<String> key() {
        Map<String, String> byPosition = section(Section.KEY);
        return IntStream.range(0, byPosition.size())
                .mapToObj(i -> requireNonNull(byPosition.get(String.valueOf(i))))
                .collect(Collectors.toList());
    }

    public TableRecord withKey(List<String> key) {
        return with(
                Section.KEY,
                IntStream.range(0, key.size())
                        .boxed()
                        .collect(Collectors.toMap(String::valueOf, key::get)));
    }

    /** Remembers the types of these columns, beside those it has. */
    public TableRecord withTypes(RowType columns) {
        Map<String, String> types = section(Section.TYPE);
        columns.getFields()
                .forEach(
                        field ->
                                types.put(
                                        field.getName(),
                                        field.getType().copy(true).asSerializableString()));
        return with(Section.TYPE, types);
    }

    /** As {@link #withTypes}, for columns that are a person's. */
    public TableRecord withDeclared(RowType columns) {
        Map<String, String> declared = section(Section.DECLARED);
        columns.getFieldNames().forEach(name -> declared.put(name, "true"));
        return withTypes(columns).with(Section.DECLARED, declared);
    }

    /** Forgets the columns that are gone, and that those which a load fills were a person's. */
    public TableRecord withOnly(Collection<String> present, Collection<String> loaded) {
        Map<String, String> types = section(Section.TYPE);
        types.keySet().retainAll(new HashSet<>(present));
        Map<String, String> declared = section(Section.DECLARED);
        declared.keySet().removeIf(name -> !types.containsKey(name) || loaded.contains(name));
        return with(Section.TYPE, types).with(Section.DECLARED, declared);
    }

    /** This record after some columns have got new names. */
    public TableRecord withRenamed(Map<String, String> names) {
        UnaryOperator<String> renamed = name -> names.getOrDefault(name, name);
        TableRecord changed = withKey(key().stream().map(renamed).collect(Collectors.toList()));
        for (Section section : List.of(Section.TYPE, Section.DECLARED, Section.ERASED)) {
            Map<String, String> values = new HashMap<>();
            section(section).forEach((name, value) -> values.put(renamed.apply(name), value));
            changed = changed.with(section, values);
        }
        return changed;
    }

    boolean isMadeByLoads(String column) {
        return entries.containsKey(Section.TYPE.prefix() + column)
                && !entries.containsKey(Section.DECLARED.prefix() + column);
    }

    /** The time to stamp the next commit with: now, unless the clock has gone back. */
    public Instant nextCommitTime(Instant now) {
        Instant time = now.truncatedTo(ChronoUnit.MICROS);
        return lastCommitTime()
                .filter(last -> !time.isAfter(last))
                .map(last -> last.plus(1, ChronoUnit.MICROS))
                .orElse(time);
    }

    public Optional<Instant> lastCommitTime() {
        return Optional.ofNullable(section(Section.STATE).get(LAST_COMMIT)).map(Instant::parse);
    }

    public TableRecord withCommitTime(Instant time) {
        return withState(LAST_COMMIT, time.toString());
    }

    /** Notes whether the table has a row, live or not, as a commit ends. */
    public TableRecord withRowsLeft(boolean any) {
        return withState(LEFT_ROWS, String.valueOf(any));
    }

    /** Empty unless a commit of release 0.2.0 or later has noted it. */
    Optional<Boolean> rowsLeft() {
        return Optional.ofNullable(section(Section.STATE).get(LEFT_ROWS)).map(Boolean::valueOf);
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    public Optional<LogicalType> type(String column) {
        return Optional.ofNullable(entries.get(Section.TYPE.prefix() + column))
                .map(text -> LogicalTypeParser.parse(text, TableRecord.class.getClassLoader()));
    }

    public Map<String, String> entries() {
        return entries;
    }

    private TableRecord withState(String name, @Nullable String value) {
        Map<String, String> state = section(Section.STATE);
        state.compute(name, (key, old) -> value);
        return with(Section.STATE, state);
    }
}
