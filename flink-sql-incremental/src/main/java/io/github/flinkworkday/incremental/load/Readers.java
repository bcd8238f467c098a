package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.LoadAnalysis;
import io.github.flinkworkday.incremental.analysis.LoadGraph;
import io.github.flinkworkday.incremental.analysis.LogicDigests;
import io.github.flinkworkday.incremental.analysis.RowColumns;
import io.github.flinkworkday.incremental.analysis.SourceTypes;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.flink.annotation.Internal;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The loads that fill or read tables and views which are being changed. */
@Internal
public final class Readers {
    private static final Logger LOG = LoggerFactory.getLogger(Readers.class);

    private final Session session;
    private final Sources sources;
    private final Jobs jobs;
    private final LoadGraph graph;

    Readers(Session session, Sources sources, Jobs jobs) {
        this.session = session;
        this.sources = sources;
        this.jobs = jobs;
        this.graph = new LoadGraph(session, sources);
    }

    /**
     * Before a change: notes the logic of the loads that last ran under release 0.1.0, which kept
     * no note of it.
     */
    public void noteLogicOf(TableName relation) {
        for (LoadDefinition load : concerning(List.of(relation))) {
            if (!LogicDigests.isKeptIn(propertiesOf(load))
                    && hasMarks(load)
                    && session.tryLock(load.table)) {
                Map<String, String> properties = propertiesOf(load);
                new LogicDigests(load, sources).beginIn(properties);
                saveIfAllowed(load.table, properties);
            }
        }
    }

    /**
     * After changes: refuses them if a load could no longer run, and warns of those that will stop
     * for them.
     */
    public void check(Collection<TableName> changed) {
        graph.inOrder();
        for (LoadDefinition load : concerning(changed)) {
            LoadAnalysis analysis = LoadAnalysis.ofExisting(load, session, sources, jobs);
            SourceTypes types = analysis.plans.types();
            LoadTables.checkColumns(
                    load, types, RowColumns.ofTable(load.table, session, sources, jobs));
            analysis.check(session.tables().record(load.table).isExternal());
            if (hasMarks(load)) {
                IncrementLog.require(session, load.table).checkCursorType(types.cursorType());
                warnOfStop(load, new LogicDigests(load, sources).changedSince(propertiesOf(load)));
            }
        }
    }

    private static void warnOfStop(LoadDefinition load, List<String> changed) {
        if (load.keepsRows() && !changed.isEmpty()) {
            LOG.warn(
                    "The logic of {} has changed since it was filled ({}). Its loads stop until it has had a full refresh, or a mark is inserted into {}.",
                    load.table,
                    String.join(", ", changed),
                    load.table.log());
        }
    }

    private List<LoadDefinition> concerning(Collection<TableName> relations) {
        return relations.stream()
                .flatMap(
                        relation ->
                                Stream.concat(
                                        graph.loadOf(relation).stream(),
                                        graph.readersOf(relation).stream()))
                .distinct()
                .flatMap(load -> graph.definitionOf(load).stream())
                .collect(Collectors.toList());
    }

    private Map<String, String> propertiesOf(LoadDefinition load) {
        return session.tables().record(load.table).properties();
    }

    private boolean hasMarks(LoadDefinition load) {
        return IncrementLog.find(session, load.table)
                .filter(log -> Increment.anyHasMark(load, log.marks()))
                .isPresent();
    }

    /** The load may be another user's, which must not stop this one's change. */
    private void saveIfAllowed(TableName table, Map<String, String> properties) {
        try {
            session.tables().checkRights(table.schema());
        } catch (IncrementalLoadException lacking) {
            return;
        }
        session.tables().save(table, session.tables().record(table).withProperties(properties));
    }
}
