package io.github.flinkworkday.incremental.definition;

import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** The options of a pit or business-pit load. */
@Internal
public final class PitDefinition {
    public static final String PIT_TIME = "pit_time";

    /** The hub's key. */
    public final List<String> key;

    public final String time;
    public final Feed hub;
    public final List<Feed> satellites;

    /**
     * The hub, the satellites, and then the feed of {@code load.changes}, which only names keys.
     */
    public final List<Feed> feeds;

    /** Null without {@code pit.snapshots}. */
    public final @Nullable SnapshotColumn snapshots;

    /** Where the dates or times of the snapshots stand. */
    @Internal
    public static final class SnapshotColumn {
        public final TableName table;
        public final String column;

        private SnapshotColumn(OptionReader reader, String text) {
            List<String> parts = Identifiers.splitKeepingQuotes(text, ".");
            if (parts.size() < 2 || parts.size() > 3 || parts.contains("")) {
                throw invalid(
                        "'pit.snapshots' of %s is '%s'. It must be table.column or schema.table.column.",
                        reader.table, text);
            }
            this.column = Identifiers.unquote(parts.remove(parts.size() - 1));
            this.table = reader.relation(String.join(".", parts));
        }
    }

    PitDefinition(OptionReader reader) {
        this.time = reader.required(LoadOptions.PIT_TIME);
        this.key = reader.names(LoadOptions.PIT_KEY);
        List<String> satelliteNames =
                OptionReader.list(reader.required(LoadOptions.PIT_SATELLITES));
        if (key.isEmpty() || satelliteNames.isEmpty()) {
            throw reader.missing(
                    (key.isEmpty() ? LoadOptions.PIT_KEY : LoadOptions.PIT_SATELLITES).key());
        }
        String cursor = reader.optional(LoadOptions.CURSOR).orElse(time);
        this.hub = feed(reader.relation(reader.required(LoadOptions.PIT_HUB)), cursor, false);
        this.satellites =
                satelliteNames.stream()
                        .map(name -> feed(reader.relation(name), cursor, true))
                        .collect(Collectors.toList());
        this.feeds = new ArrayList<>(satellites);
        feeds.add(0, hub);
        reader.optional(LoadOptions.CHANGES)
                .ifPresent(name -> feeds.add(feed(reader.relation(name), cursor, false)));
        this.snapshots =
                reader.optional(LoadOptions.PIT_SNAPSHOTS)
                        .map(text -> new SnapshotColumn(reader, text))
                        .orElse(null);

        Set<Dataflow> seen = new HashSet<>();
        for (Feed feed : feeds) {
            if (!seen.add(feed.dataflow)) {
                throw invalid(
                        "%s has two sources named '%s'. Give one of them another name, through a view.",
                        reader.table, feed.dataflow.name());
            }
        }
    }

    private static Feed feed(TableName source, String cursor, boolean followsEnds) {
        return new Feed(
                new Dataflow(source.name(), Dataflow.DEFAULT_NAME),
                source,
                source,
                cursor,
                followsEnds);
    }

    /** The key of the PIT table itself. */
    List<String> primaryKey() {
        List<String> columns = new ArrayList<>(key);
        columns.add(PIT_TIME);
        return columns;
    }

    /** Whether the rows that one has stored mean the same under the other. */
    public boolean hasSameRowsAs(PitDefinition other) {
        return key.equals(other.key)
                && time.equals(other.time)
                && hub.dataflow.equals(other.hub.dataflow)
                && (snapshots == null) == (other.snapshots == null);
    }
}
