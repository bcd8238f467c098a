package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.Digest;
import io.github.flinkworkday.incremental.analysis.LoadAnalysis;
import io.github.flinkworkday.incremental.analysis.LogicDigests;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.value.Values;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A digest of the tables behind a load on {@code _loaded_at}. If it and the marks are as the last
 * load left them, nothing is new, and the load needs no job.
 */
@Internal
public final class SourceState {
    private static final String PROPERTY = "source-state";

    private final LoadDefinition load;
    private final List<Object> state;

    private SourceState(LoadDefinition load, List<Object> state) {
        this.load = load;
        this.state = state;
    }

    /**
     * To be taken before the load reads. Empty if the warehouse cannot vouch for all of the
     * sources.
     */
    public static Optional<SourceState> of(
            LoadDefinition load,
            LogicDigests logic,
            LoadAnalysis analysis,
            Sources sources,
            Session session) {
        boolean readsAgain =
                load.lookback != null
                        || Boolean.TRUE.equals(load.inclusive)
                        || load.onNull == LoadDefinition.OnNull.LOAD;
        if (readsAgain || (load.pit != null && load.pit.snapshots != null)) {
            return Optional.empty();
        }
        List<Object> state = new ArrayList<>(List.of(logic.digest(), new TreeMap<>(load.options)));
        for (Feed feed : load.feeds) {
            if (!Identifiers.unquote(sources.cursorOf(feed)).equals(Bookkeeping.LOADED_AT)) {
                return Optional.empty();
            }
            for (TableName relation : sources.readThrough(List.of(feed.changes))) {
                if (sources.queryOf(relation).isPresent()) {
                    continue;
                }
                Optional<String> part =
                        stateOf(session, sources, relation, !relation.equals(feed.changes));
                if (part.isEmpty()) {
                    return Optional.empty();
                }
                state.add(part.get());
            }
        }
        state.add(analysis.plans.digest());
        return analysis.plans.whyAlwaysWhole().isPresent()
                ? Optional.empty()
                : Optional.of(new SourceState(load, state));
    }

    /**
     * Behind a view, a delete can bring other rows to light. It moves no load time, unless changes
     * are tracked.
     */
    private static Optional<String> stateOf(
            Session session, Sources sources, TableName relation, boolean isBehindView) {
        Optional<StoredTable> tracked = ChangeTracking.behind(session, relation);
        StoredTable table = tracked.or(() -> sources.stored(relation)).orElse(null);
        if (table == null || !table.isBookkeeping(Bookkeeping.LOADED_AT)) {
            return Optional.empty();
        }
        String rows = session.sql(relation);
        String count =
                isBehindView && tracked.isEmpty() ? "(SELECT count(*) FROM " + rows + ")" : "0";
        String query =
                String.format(
                        "SELECT (SELECT %s FROM %s), EXISTS (SELECT 1 FROM %2$s WHERE _loaded_at IS NULL), %s",
                        RowReader.asText("max(_loaded_at)"), rows, count);
        List<Object> parts = new ArrayList<>(session.texts(query).get(0));
        parts.add(tracked.map(StoredTable::record).flatMap(ChangeTracking::horizonOf));
        return Optional.of(Digest.of(parts));
    }

    public boolean isAsLastLoadLeftIt(Map<String, String> properties, Marks marks) {
        return digest(marks::of).equals(properties.get(PROPERTY));
    }

    /** Notes it in the properties of a run that has read its rows. */
    public void remember(Run run) {
        Map<Dataflow, Object> marks = new HashMap<>();
        run.increments.forEach(
                increment ->
                        marks.put(
                                increment.feed.dataflow,
                                Values.greatest(increment.low, run.highBounds.markOf(increment))));
        run.properties.put(PROPERTY, digest(marks::get));
    }

    public static void forget(Map<String, String> properties) {
        properties.remove(PROPERTY);
    }

    private String digest(Function<Dataflow, Object> marks) {
        return Digest.of(
                List.of(state, load.dataflows().stream().map(marks).collect(Collectors.toList())));
    }
}
