package io.github.flinkworkday.incremental.log;

import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Mark;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where a log stood at one moment. The newest row that holds for a dataflow is its mark. */
@Internal
public final class Marks {
    public static final Marks NONE = new Marks(List.of());

    private final List<LogEntry> newestFirst;

    Marks(List<LogEntry> newestFirst) {
        this.newestFirst = newestFirst;
    }

    /** Null if the dataflow starts over. */
    public @Nullable Object of(Dataflow flow) {
        return entry(flow).map(LogEntry::value).orElse(null);
    }

    /** The marks of the dataflows that a bookmark moves, as far as they have one. */
    public Map<Dataflow, Object> of(Bookmark bookmark) {
        Map<Dataflow, Object> values = new HashMap<>();
        bookmark.advances.forEach(
                advance -> values.compute(advance.dataflow(), (flow, none) -> of(flow)));
        return values;
    }

    public Mark describe(Dataflow flow) {
        LogEntry entry = entry(flow).orElse(new LogEntry(Map.of()));
        return new Mark(
                flow, entry.value(), entry.get(LogTable.ORIGIN), entry.get(LogTable.LOADED_AT));
    }

    public Optional<LogEntry> entry(Dataflow flow) {
        return newestFirst.stream().filter(entry -> entry.holdsFor(flow)).findFirst();
    }

    /** The dataflows that the log names in full, in order of name. */
    public List<Dataflow> dataflows() {
        List<Dataflow> flows = new ArrayList<>();
        for (LogEntry entry : newestFirst) {
            if (entry.dataflow() != null && entry.dataflowSet() != null) {
                flows.add(new Dataflow(entry.dataflow(), entry.dataflowSet()));
            }
        }
        flows.sort(Comparator.comparing(Dataflow::toString));
        return flows;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Marks && newestFirst.equals(((Marks) other).newestFirst);
    }

    @Override
    public int hashCode() {
        return newestFirst.hashCode();
    }
}
