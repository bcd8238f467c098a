package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.commit.Commit;
import io.github.flinkworkday.incremental.commit.WriteMode;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.warehouse.Values;

import javax.annotation.Nullable;

import java.time.ZoneOffset;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Keeps a table without a key from loading the same rows twice. How far each dataflow was loaded is
 * kept with the table, since the log can be rewritten.
 */
final class RepeatGuard {
    static final String PREFIX = "loaded-through.";

    private final Run run;
    private final boolean applies;
    private final boolean hasRows;
    private final Map<String, String> loaded;

    RepeatGuard(Run run) {
        this.run = run;
        this.applies = run.load.write == WriteMode.APPEND;
        this.hasRows =
                applies && !run.fullRefresh && run.session.exists(run.session.sql(run.load.table));
        this.loaded = hasRows ? run.target.properties() : Map.of();
    }

    void check() {
        if (!hasRows || run.load.allowRepeats) {
            return;
        }
        // Rows that no load brought: only a person can say which of the source's they are.
        boolean filledByHand = loaded.keySet().stream().noneMatch(name -> name.startsWith(PREFIX));
        for (Increment increment : run.increments) {
            Object through = through(increment);
            if (increment.low == null
                    ? through != null || filledByHand || wasLoaded(increment)
                    : through != null && Values.compare(increment.low, through) < 0) {
                throw invalid(
                        "%s has rows and no primary key, and loading %s %s would double them. Nothing was changed. Insert the right mark into %s, run a full refresh,"
                                + " or delete those rows and set 'load.allow-repeats' to 'true'.",
                        run.load.table,
                        increment.feed.source,
                        increment.low == null
                                ? "from the start"
                                : "again from " + Values.format(increment.low),
                        run.load.table.log());
            }
        }
    }

    /**
     * How far a dataflow was loaded is forgotten when its cursor is altered; the log still tells
     * that it was.
     */
    private boolean wasLoaded(Increment increment) {
        return IncrementLog.find(run.session, run.load.table)
                .flatMap(log -> log.lastLoad(increment.feed.dataflow))
                .map(LogEntry::value)
                .isPresent();
    }

    Commit remember(Commit commit) {
        if (applies) {
            for (Increment increment : run.increments) {
                Object before = through(increment);
                Object through =
                        Values.greatest(
                                before != null ? before : increment.low, run.high(increment));
                commit.property(
                        PREFIX + increment.feed.dataflow,
                        through == null ? null : Values.format(through));
            }
        }
        return commit;
    }

    private @Nullable Object through(Increment increment) {
        String text = loaded.get(PREFIX + increment.feed.dataflow);
        return text == null ? null : Values.parse(run.types.cursorType(), text, ZoneOffset.UTC);
    }
}
