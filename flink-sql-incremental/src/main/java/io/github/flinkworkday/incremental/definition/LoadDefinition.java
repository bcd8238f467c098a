package io.github.flinkworkday.incremental.definition;

import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A table's load options, checked against each other and against its key. */
@Internal
public final class LoadDefinition {
    private static final double DEFAULT_DELETE_SHARE = 0.5;
    private static final Duration LONGEST_RETENTION = Duration.ofDays(365_000);

    /** The values of {@code load.kind}. */
    @Internal
    public enum Kind {
        STAGE,
        FACT,
        PIT,
        BUSINESS_PIT
    }

    /** What becomes of a row without a cursor value. */
    @Internal
    public enum OnNull {
        FAIL,
        SKIP,
        LOAD
    }

    public final TableName table;
    public final Map<String, String> options;
    public final Kind kind;
    public final List<String> key;
    public final List<Feed> feeds;
    public final WriteMode write;
    public final OnNull onNull;
    public final boolean allowRepeats;
    public final List<String> sequenceBy;
    public final List<String> group;
    public final double maxDeleteShare;
    public final @Nullable PitDefinition pit;
    public final @Nullable Boolean inclusive;
    public final @Nullable String lookback;
    public final @Nullable String deleteWhen;

    public final boolean protect;

    /** Null unless changes are tracked. */
    public final @Nullable Duration changesRetention;

    public LoadDefinition(TableName table, Map<String, String> options, List<String> declaredKey) {
        OptionReader reader = new OptionReader(table, options);
        this.table = table;
        this.options = options;
        this.kind =
                reader.choice(LoadOptions.KIND, Kind.values())
                        .orElseThrow(() -> reader.missing(LoadOptions.KIND.key()));
        this.inclusive = reader.flag(LoadOptions.INCLUSIVE).orElse(null);
        this.lookback = reader.optional(LoadOptions.LOOKBACK).orElse(null);
        this.changesRetention = retention(reader);
        Optional<OnNull> nulls = reader.choice(LoadOptions.ON_NULL, OnNull.values());
        if (kind == Kind.PIT || kind == Kind.BUSINESS_PIT) {
            this.pit = new PitDefinition(reader);
            this.key = pit.primaryKey();
            this.feeds = pit.feeds;
            this.write = WriteMode.UPSERT;
            this.allowRepeats = false;
            this.sequenceBy = List.of();
            this.group = pit.key;
            this.deleteWhen = null;
            this.protect = false;
            this.maxDeleteShare = 1;
        } else {
            this.pit = null;
            this.key = declaredKey;
            this.feeds = Feed.allOf(reader);
            this.write =
                    reader.choice(LoadOptions.WRITE, WriteMode.values())
                            .orElse(key.isEmpty() ? WriteMode.APPEND : WriteMode.UPSERT);
            this.allowRepeats = reader.flag(LoadOptions.ALLOW_REPEATS).orElse(false);
            this.sequenceBy =
                    OptionReader.list(reader.optional(LoadOptions.SEQUENCE_BY).orElse("")).stream()
                            .map(Identifiers::unquote)
                            .collect(Collectors.toList());
            this.group = reader.names(LoadOptions.GROUP);
            this.deleteWhen = reader.optional(LoadOptions.DELETE_WHEN).orElse(null);
            this.protect = reader.flag(LoadOptions.PROTECT).orElse(false);
            this.maxDeleteShare =
                    reader.parsed(
                                    LoadOptions.MAX_DELETE_SHARE,
                                    LoadDefinition::share,
                                    "a number from 0 to 1")
                            .orElse(DEFAULT_DELETE_SHARE);
        }
        this.onNull = isSnapshot() ? OnNull.LOAD : nulls.orElse(OnNull.FAIL);
        reader.refuseTheRest(kind);
        checkAgainstCursor(reader);
        checkAgainstKey();
    }

    /** The load that a record defines, if it does. */
    public static Optional<LoadDefinition> of(TableName table, TableRecord record) {
        Map<String, String> options = record.section(TableRecord.Section.LOAD);
        return options.isEmpty()
                ? Optional.empty()
                : Optional.of(new LoadDefinition(table, options, record.key()));
    }

    /** Whether an option belongs to a load, and not to a connector. */
    public static boolean isLoadOption(String key) {
        return key.startsWith("load.") || key.startsWith("dataflow.") || key.startsWith("pit.");
    }

    /** Whether it has no cursor, so that each run makes the table equal to its source. */
    public boolean isSnapshot() {
        return !feeds.get(0).hasCursor();
    }

    /**
     * Whether the table may keep rows that its source lacks, so that rebuilding it would lose them.
     */
    public boolean keepsRows() {
        boolean appends = write == WriteMode.APPEND && has(LoadOptions.WRITE);
        return protect
                || write == WriteMode.INSERT_NEW
                || (!isSnapshot() && (kind == Kind.STAGE || appends));
    }

    /**
     * Whether a person has said which groups change, with {@code load.group} or {@code
     * load.changes}.
     */
    public boolean namesItsChanges() {
        return has(pit == null ? LoadOptions.GROUP : LoadOptions.CHANGES);
    }

    /** In words, for a stage or fact. */
    public String settingThatKeepsRows() {
        return key.isEmpty() ? "set 'load.write' to 'append'" : "set 'load.protect' to 'true'";
    }

    public boolean has(ConfigOption<?> option) {
        return !options.getOrDefault(option.key(), "").isBlank();
    }

    public LoadDefinition with(ConfigOption<?> option, String value) {
        Map<String, String> changed = new HashMap<>(options);
        changed.put(option.key(), value);
        return new LoadDefinition(table, changed, key);
    }

    /** Whether the cursor is a value of the rows that are loaded, and so can order them. */
    public boolean rowsHaveCursor() {
        return !isSnapshot() && !hasChangesApart();
    }

    /** Whether each row keeps its cursor value in a column. */
    public boolean storesCursor() {
        return kind == Kind.STAGE && rowsHaveCursor();
    }

    /** Whether reading a row a second time is harmless. */
    public boolean mayReadAgain() {
        return !key.isEmpty() || !group.isEmpty() || isSnapshot();
    }

    /**
     * The columns that name what a changed row of a source replaces: the key, or a PIT's hub key.
     */
    public List<String> identity() {
        return pit == null ? key : pit.key;
    }

    public List<Dataflow> dataflows() {
        return feeds.stream().map(feed -> feed.dataflow).collect(Collectors.toList());
    }

    /** The tables and views that the options name. */
    public Set<TableName> inputs() {
        Set<TableName> inputs = new LinkedHashSet<>();
        feeds.forEach(feed -> Collections.addAll(inputs, feed.source, feed.changes));
        if (pit != null && pit.snapshots != null) {
            inputs.add(pit.snapshots.table);
        }
        return inputs;
    }

    public TableDefinition tableDefinition() {
        return new TableDefinition(write, key).asDeclared().trackingChangesFor(changesRetention);
    }

    private boolean hasChangesApart() {
        return feeds.stream().anyMatch(feed -> !feed.changes.equals(feed.source));
    }

    private static @Nullable Duration retention(OptionReader reader) {
        Optional<Duration> retention =
                reader.parsed(
                        LoadOptions.CHANGES_RETENTION,
                        OptionReader::duration,
                        "a duration with its unit, such as 35 days");
        if (reader.flag(LoadOptions.TRACK_CHANGES).orElse(false)) {
            return Collections.min(
                    List.of(
                            retention.orElse(TableDefinition.DEFAULT_CHANGES_RETENTION),
                            LONGEST_RETENTION));
        } else if (retention.isPresent()) {
            throw invalid(
                    "'load.changes-retention' of %s needs 'load.track-changes' = 'true'.",
                    reader.table);
        }
        return null;
    }

    private static double share(String text) {
        double share = new BigDecimal(text).doubleValue();
        if (share < 0 || share > 1) {
            throw new IllegalArgumentException();
        }
        return share;
    }

    private void checkAgainstCursor(OptionReader reader) {
        if (isSnapshot()) {
            for (ConfigOption<?> option :
                    List.of(
                            LoadOptions.GROUP,
                            LoadOptions.INCLUSIVE,
                            LoadOptions.LOOKBACK,
                            LoadOptions.ON_NULL)) {
                if (reader.optional(option).isPresent()) {
                    throw invalid(
                            "'%s' of %s needs a 'load.cursor'. Without one, every load reads the whole source.",
                            option.key(), table);
                }
            }
        }
        if (hasChangesApart() && group.isEmpty()) {
            throw invalid(
                    "'load.changes' of %s names the groups that changed, so it needs a 'load.group', and a 'load.cursor'.",
                    table);
        }
    }

    private void checkAgainstKey() {
        if (!mayReadAgain()) {
            needsKey(Boolean.TRUE.equals(inclusive), "'load.inclusive', which reads rows again,");
            needsKey(lookback != null, "'load.lookback', which reads rows again,");
            needsKey(onNull == OnNull.LOAD, "'load.on-null' = 'load', which reads rows again,");
            needsKey(
                    feeds.stream()
                                    .map(feed -> List.of(feed.dataflow.name(), feed.source))
                                    .distinct()
                                    .count()
                            < feeds.size(),
                    "A source in two sets of a dataflow, whose rows come twice,");
        }
        if (key.isEmpty()) {
            needsKey(
                    write != WriteMode.APPEND,
                    "'load.write' = '" + OptionReader.spell(write) + "'");
            needsKey(deleteWhen != null, "'load.delete-when'");
            needsKey(!sequenceBy.isEmpty(), "'load.sequence-by'");
            needsKey(protect, "'load.protect'");
        } else if (write == WriteMode.APPEND) {
            throw invalid(
                    "'load.write' = 'append' would repeat the primary key of %s. Use 'insert-new', or drop the key.",
                    table);
        } else if (write == WriteMode.INSERT_NEW && (deleteWhen != null || !group.isEmpty())) {
            throw invalid(
                    "'load.write' = 'insert-new' never changes a row of %s, so it cannot have '%s'.",
                    table,
                    (deleteWhen != null ? LoadOptions.DELETE_WHEN : LoadOptions.GROUP).key());
        }
    }

    private void needsKey(boolean used, String what) {
        if (used) {
            throw invalid("%s needs a primary key, and %s has none.", what, table);
        }
    }
}
