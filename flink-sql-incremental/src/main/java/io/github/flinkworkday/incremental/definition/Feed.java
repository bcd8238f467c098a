package io.github.flinkworkday.incremental.definition;

import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Where the rows of one dataflow set come from, and what tells which of them are new. */
@Internal
public final class Feed {
    /** The cursor of a snapshot load, whose rows all wait every time. */
    public static final String NO_CURSOR = "CAST(NULL AS STRING)";

    /** The column of a scratch table that holds the position of a row's feed among the load's. */
    public static final String POSITION = "_incremental_feed";

    private static final Pattern DATAFLOW_OPTION =
            Pattern.compile("dataflow\\.([^.]+)(?:\\.([^.]+))?\\.(?:from|cursor|changes)");

    public final Dataflow dataflow;
    public final TableName source;

    /**
     * The table or view that has the cursor: the source, unless {@code load.changes} names another.
     */
    public final TableName changes;

    public final String cursor;

    /** Whether the end of a version is a change too, as it is for a PIT table. */
    public final boolean followsEnds;

    Feed(
            Dataflow dataflow,
            TableName source,
            TableName changes,
            String cursor,
            boolean followsEnds) {
        this.dataflow = dataflow;
        this.source = source;
        this.changes = changes;
        this.cursor = cursor;
        this.followsEnds = followsEnds;
    }

    /**
     * The feeds of a stage or fact. A set takes the load's options where it has none of its own.
     */
    static List<Feed> allOf(OptionReader reader) {
        Map<Dataflow, Feed> feeds = new LinkedHashMap<>();
        for (String key : reader.keys()) {
            Matcher option = DATAFLOW_OPTION.matcher(key);
            if (option.matches()) {
                Dataflow flow =
                        new Dataflow(
                                option.group(1),
                                Objects.requireNonNullElse(option.group(2), Dataflow.DEFAULT_NAME));
                feeds.put(flow, of(flow, key.substring(0, key.lastIndexOf('.')), reader));
            }
        }
        if (feeds.isEmpty()) {
            return List.of(of(Dataflow.DEFAULT, "load", reader));
        }
        Optional<TableName> from = reader.optional(LoadOptions.FROM).map(reader::relation);
        if (from.isPresent()
                && feeds.values().stream().noneMatch(feed -> feed.source.equals(from.get()))) {
            throw invalid(
                    "No dataflow of %s reads %s, which 'load.from' names, so it would not be loaded. Give it a 'dataflow.<name>.from' too, or remove 'load.from'.",
                    reader.table, from.get());
        }
        for (Feed feed : feeds.values()) {
            if (!feed.hasCursor() && feeds.values().stream().anyMatch(Feed::hasCursor)) {
                throw reader.missing(
                        String.format(
                                "dataflow.%s.cursor",
                                feed.dataflow.set().equals(Dataflow.DEFAULT_NAME)
                                        ? feed.dataflow.name()
                                        : feed.dataflow));
            }
        }
        return List.copyOf(feeds.values());
    }

    private static Feed of(Dataflow flow, String prefix, OptionReader reader) {
        Function<String, Optional<String>> option =
                suffix -> {
                    Optional<String> shared = reader.optional("load" + suffix);
                    return reader.optional(prefix + suffix).or(() -> shared);
                };
        TableName source =
                reader.relation(
                        option.apply(".from").orElseThrow(() -> reader.missing(prefix + ".from")));
        return new Feed(
                flow,
                source,
                option.apply(".changes").map(reader::relation).orElse(source),
                option.apply(".cursor").orElse(NO_CURSOR),
                false);
    }

    /** Whether the cursor is a table's load time, which no two commits share. */
    public boolean goesByLoadTime() {
        return Identifiers.unquote(cursor).equals(Bookkeeping.LOADED_AT);
    }

    public boolean hasCursor() {
        return !cursor.equals(NO_CURSOR);
    }
}
