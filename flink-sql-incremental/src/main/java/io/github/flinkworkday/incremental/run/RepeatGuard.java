package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Keeps a table without a key from loading the same rows twice. How far each dataflow was loaded is
 * kept with the table and outlasts changes of its load, since the log can be rewritten.
 */
@Internal
public final class RepeatGuard {
    private static final String BY_DATAFLOW = "loaded-through.";
    private static final String BY_SOURCE = "source-loaded-through.";

    private final Run run;
    private final boolean applies;
    private final boolean hasRows;
    private final Map<String, String> loaded;

    public RepeatGuard(Run run) {
        this.run = run;
        this.applies = !run.load.mayReadAgain();
        this.hasRows =
                applies
                        && run.purpose == Run.Purpose.LOAD
                        && run.session.exists(run.session.sql(run.load.table));
        this.loaded = hasRows ? Map.copyOf(run.properties) : Map.of();
    }

    public void check() {
        if (!hasRows || run.load.allowRepeats) {
            return;
        }
        // If none of these feeds brought the rows, only a person can tell where to go on.
        boolean filledOtherwise =
                run.load.feeds.stream().allMatch(feed -> loadedThrough(feed) == null);
        for (Increment increment : run.increments) {
            Object low = increment.low;
            if (low == null) {
                String through = loadedThrough(increment.feed);
                if (through != null || filledOtherwise) {
                    throw repeats(increment, "from the start", through);
                }
            } else {
                for (String through : endsOfEarlierLoads(increment.feed)) {
                    if (isBefore(low, through)) {
                        throw repeats(increment, "again from " + Values.format(low), through);
                    }
                }
            }
        }
    }

    public static void forget(Map<String, String> properties) {
        properties
                .keySet()
                .removeIf(name -> name.startsWith(BY_DATAFLOW) || name.startsWith(BY_SOURCE));
    }

    /** Notes in the run's properties how far it has read. */
    public void remember() {
        if (!applies) {
            // A snapshot or a group adds rows that no mark accounts for.
            forget(run.properties);
            return;
        }
        for (Increment increment : run.increments) {
            Object mark = Values.greatest(increment.low, run.highBounds.of(increment));
            String through = mark == null ? loadedThrough(increment.feed) : Values.format(mark);
            run.properties.compute(BY_DATAFLOW + increment.feed.dataflow, (name, old) -> through);
            run.properties.compute(BY_SOURCE + increment.feed.source, (name, old) -> through);
        }
    }

    /**
     * How far this dataflow, and any under another name, has read its source. A source that two
     * feeds share says nothing of either.
     */
    private List<String> endsOfEarlierLoads(Feed feed) {
        boolean shared =
                run.load.feeds.stream().filter(other -> other.source.equals(feed.source)).count()
                        > 1;
        return Stream.of(
                        loaded.get(BY_DATAFLOW + feed.dataflow),
                        shared ? null : loaded.get(BY_SOURCE + feed.source))
                .filter(Objects::nonNull)
                .collect(Collectors.toList());
    }

    private IncrementalLoadException repeats(
            Increment increment, String from, @Nullable String through) {
        return invalid(
                "%s has rows and no primary key, and loading %s %s would double them. Nothing was changed. Insert the right mark%s into %s, run a full refresh, or make sure that the table lacks those rows and set 'load.allow-repeats' to 'true' for one load.",
                run.load.table,
                increment.feed.source,
                from,
                through == null ? "" : " (the last load ended at " + through + ")",
                run.load.table.log());
    }

    private boolean isBefore(Object low, String through) {
        try {
            return Values.compare(
                            low,
                            Values.parse(
                                    IncrementLog.require(run.session, run.load.table).valueType(),
                                    through,
                                    ZoneOffset.UTC))
                    < 0;
        } catch (IncrementalLoadException e) {
            // What was kept is of the cursor's former type, and says nothing about this mark.
            return false;
        }
    }

    /** A dataflow that takes over the source of another has been loaded as far as that. */
    private @Nullable String loadedThrough(Feed feed) {
        return loaded.getOrDefault(
                BY_DATAFLOW + feed.dataflow, loaded.get(BY_SOURCE + feed.source));
    }
}
