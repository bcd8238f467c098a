package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** A table's load options, checked against each other and against its key. */
@Internal
public final class LoadDefinition {
    private static final Pattern DATAFLOW_OPTION =
            Pattern.compile("dataflow\\.([^.]+)(?:\\.([^.]+))?\\.(?:from|cursor)");

    enum Kind {
        STAGE,
        FACT,
        PIT,
        BUSINESS_PIT
    }

    enum OnNull {
        FAIL,
        SKIP,
        LOAD
    }

    final TableName table;
    final Kind kind;
    final List<String> key;
    final WriteMode write;
    final OnNull onNull;
    final boolean allowRepeats;
    final List<String> sequenceBy;
    final @Nullable Boolean inclusive;
    final @Nullable String lookback;
    final @Nullable String deleteWhen;
    final @Nullable String pitTime;

    /** For a PIT table the hub, then the satellites. */
    final List<Feed> feeds;

    LoadDefinition(TableName table, Map<String, String> options, List<String> declaredKey) {
        OptionReader reader = new OptionReader(table, options);
        this.table = table;
        this.kind =
                reader.choice(LoadOptions.KIND, Kind.values())
                        .orElseThrow(() -> reader.missing(LoadOptions.KIND.key()));
        this.onNull = reader.choice(LoadOptions.ON_NULL, OnNull.values()).orElse(OnNull.FAIL);
        this.inclusive = reader.flag(LoadOptions.INCLUSIVE).orElse(null);
        this.lookback = reader.optional(LoadOptions.LOOKBACK).orElse(null);
        if (kind == Kind.PIT || kind == Kind.BUSINESS_PIT) {
            this.pitTime = reader.required(LoadOptions.PIT_TIME);
            this.key =
                    List.of(
                            Identifiers.unquote(reader.required(LoadOptions.PIT_KEY)),
                            PitLoad.PIT_TIME);
            this.feeds =
                    pitFeeds(table, reader, reader.optional(LoadOptions.CURSOR).orElse(pitTime));
            this.write = WriteMode.UPSERT;
            this.allowRepeats = false;
            this.sequenceBy = List.of();
            this.deleteWhen = null;
        } else {
            this.pitTime = null;
            this.key = declaredKey;
            this.feeds = feeds(table, reader);
            this.write =
                    reader.choice(LoadOptions.WRITE, WriteMode.values())
                            .orElse(key.isEmpty() ? WriteMode.APPEND : WriteMode.UPSERT);
            this.allowRepeats = reader.flag(LoadOptions.ALLOW_REPEATS).orElse(false);
            this.sequenceBy =
                    OptionReader.list(reader.optional(LoadOptions.SEQUENCE_BY).orElse("")).stream()
                            .map(Identifiers::unquote)
                            .collect(Collectors.toList());
            this.deleteWhen = reader.optional(LoadOptions.DELETE_WHEN).orElse(null);
        }
        reader.refuseTheRest(kind);
        checkAgainstKey();
    }

    /** The load that a record defines, if it does. */
    static Optional<LoadDefinition> of(TableName table, TableRecord record) {
        Map<String, String> options = record.section(TableRecord.Section.LOAD);
        return options.isEmpty()
                ? Optional.empty()
                : Optional.of(new LoadDefinition(table, options, record.key()));
    }

    /** Whether an option belongs to a load, and not to a connector. */
    public static boolean isLoadOption(String key) {
        return key.startsWith("load.") || key.startsWith("dataflow.") || key.startsWith("pit.");
    }

    boolean isPit() {
        return pitTime != null;
    }

    List<Dataflow> dataflows() {
        return feeds.stream().map(feed -> feed.dataflow).collect(Collectors.toList());
    }

    private static List<Feed> pitFeeds(TableName table, OptionReader reader, String cursor) {
        List<String> sources = OptionReader.list(reader.required(LoadOptions.PIT_SATELLITES));
        if (sources.isEmpty()) {
            throw reader.missing(LoadOptions.PIT_SATELLITES.key());
        }
        sources.add(0, reader.required(LoadOptions.PIT_HUB));
        Map<String, Feed> feeds = new LinkedHashMap<>();
        for (String source : sources) {
            String name = new Feed(Dataflow.DEFAULT, source, cursor, table).source.name();
            if (feeds.put(
                            name,
                            new Feed(
                                    new Dataflow(name, Dataflow.DEFAULT_NAME),
                                    source,
                                    cursor,
                                    table,
                                    !feeds.isEmpty()))
                    != null) {
                throw invalid(
                        "%s has two sources named '%s'. Give one of them another name, through a view.",
                        table, name);
            }
        }
        return List.copyOf(feeds.values());
    }

    private static List<Feed> feeds(TableName table, OptionReader reader) {
        Optional<String> from = reader.optional(LoadOptions.FROM);
        Optional<String> cursor = reader.optional(LoadOptions.CURSOR);
        Map<Dataflow, Feed> feeds = new LinkedHashMap<>();
        for (String key : reader.keys()) {
            Matcher option = DATAFLOW_OPTION.matcher(key);
            if (option.matches()) {
                String prefix = key.substring(0, key.lastIndexOf('.'));
                Dataflow flow =
                        new Dataflow(
                                option.group(1),
                                option.group(2) == null ? Dataflow.DEFAULT_NAME : option.group(2));
                feeds.put(
                        flow,
                        new Feed(
                                flow,
                                reader.optional(prefix + ".from")
                                        .or(() -> from)
                                        .orElseThrow(() -> reader.missing(prefix + ".from")),
                                reader.optional(prefix + ".cursor")
                                        .or(() -> cursor)
                                        .orElseThrow(() -> reader.missing(prefix + ".cursor")),
                                table));
            }
        }
        if (!feeds.isEmpty() && from.isPresent()) {
            TableName source = new Feed(Dataflow.DEFAULT, from.get(), "", table).source;
            if (feeds.values().stream().noneMatch(feed -> feed.source.equals(source))) {
                throw invalid(
                        "No dataflow of %s reads %s, which 'load.from' names, so it would not be loaded. Give it a 'dataflow.<name>.from' too, or remove 'load.from'.",
                        table, source);
            }
        }
        return feeds.isEmpty()
                ? List.of(
                        new Feed(
                                Dataflow.DEFAULT,
                                reader.required(LoadOptions.FROM),
                                reader.required(LoadOptions.CURSOR),
                                table))
                : List.copyOf(feeds.values());
    }

    private void checkAgainstKey() {
        if (key.isEmpty()) {
            needsKey(
                    write != WriteMode.APPEND,
                    "'load.write' = '" + OptionReader.spell(write) + "'");
            needsKey(Boolean.TRUE.equals(inclusive), "'load.inclusive', which reads rows again,");
            needsKey(lookback != null, "'load.lookback', which reads rows again,");
            needsKey(onNull == OnNull.LOAD, "'load.on-null' = 'load', which reads rows again,");
            needsKey(deleteWhen != null, "'load.delete-when'");
            needsKey(!sequenceBy.isEmpty(), "'load.sequence-by'");
            needsKey(
                    feeds.stream()
                                    .map(feed -> List.of(feed.dataflow.name(), feed.source))
                                    .distinct()
                                    .count()
                            < feeds.size(),
                    "A source in two sets of a dataflow, whose rows come twice,");
        } else if (write == WriteMode.APPEND) {
            throw invalid(
                    "'load.write' = 'append' would repeat the primary key of %s. Use 'insert-new', or drop the key.",
                    table);
        } else if (write == WriteMode.INSERT_NEW && deleteWhen != null) {
            throw invalid(
                    "'load.write' = 'insert-new' never changes a row of %s, so it cannot have 'load.delete-when'.",
                    table);
        }
    }

    private void needsKey(boolean used, String what) {
        if (used) {
            throw invalid("%s needs a primary key, and %s has none.", what, table);
        }
    }
}
