package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** What people have said with a load's log, as far as it bears on the next run. */
@Internal
public final class Steering {
    /** For a load that starts over. */
    public static final Steering NONE = new Steering();

    /** A cut-off outlasts the log's row that set it. */
    private static final String CUT_OFF = "cut-off";

    private static final int ENTRIES_READ = 1000;

    /** Whether someone has moved a mark or emptied the log since the last load. */
    public final boolean isFresh;

    /** Whether a person's mark has passed over rows, which a whole evaluation would bring in. */
    public final boolean hasCutOff;

    private boolean hasNewCutOff;

    private Steering() {
        this.isFresh = false;
        this.hasCutOff = false;
    }

    public Steering(LoadDefinition load, WarehouseWriter target, Map<String, String> properties) {
        List<LogEntry> entries =
                IncrementLog.find(target.session(), load.table)
                        .map(log -> log.entries(ENTRIES_READ))
                        .orElse(List.of());
        boolean fresh = entries.isEmpty();
        boolean cutOff = false;
        for (Dataflow flow : load.dataflows()) {
            fresh |= target.marks().entry(flow).filter(LogEntry::isOfAPerson).isPresent();
            cutOff |= target.marks().of(flow) != null && passesOverRows(flow, entries, properties);
        }
        this.isFresh = fresh;
        this.hasCutOff = cutOff && !load.isSnapshot();
    }

    private boolean passesOverRows(
            Dataflow flow, List<LogEntry> entries, Map<String, String> properties) {
        boolean cutOff = properties.containsKey(CUT_OFF);
        boolean seesStart = entries.size() < ENTRIES_READ;
        Object reached = null;
        Object byHand = null;
        for (LogEntry entry : entries) {
            if (!entry.holdsFor(flow)) {
                continue;
            } else if (entry.startsOver()) {
                cutOff = false;
                seesStart = true;
                reached = null;
                byHand = null;
            }
            if (entry.isOfALoad()) {
                cutOff |= seesStart && isPast(byHand, reached);
                seesStart = true;
                reached = entry.value();
                byHand = null;
            } else {
                byHand = entry.value();
            }
        }
        hasNewCutOff |= isPast(byHand, reached);
        return cutOff || isPast(byHand, reached);
    }

    private static boolean isPast(@Nullable Object byHand, @Nullable Object reached) {
        return byHand != null && (reached == null || Values.compare(byHand, reached) > 0);
    }

    /** Whether the mark that passes over rows is newer than the last load. */
    public boolean hasNewCutOff() {
        return hasNewCutOff;
    }

    public void rememberIn(Map<String, String> properties) {
        properties.compute(CUT_OFF, (name, old) -> hasCutOff ? "true" : null);
    }

    /** The refusal to undo a cut-off. */
    public static IncrementalLoadException standsInTheWay(TableName table, String reason) {
        return invalid(
                "%s must be evaluated whole (%s), which would undo the cut-off in %s. Nothing was changed. Put the cut-off into a view if it is to last, and run a full refresh.",
                table, reason, table.log());
    }
}
