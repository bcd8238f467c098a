package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.LoadWarnings;
import io.github.flinkworkday.incremental.analysis.LogicDigests;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Difference;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.pit.PitLoad;
import io.github.flinkworkday.incremental.run.ConnectorTarget;
import io.github.flinkworkday.incremental.run.Evaluation;
import io.github.flinkworkday.incremental.run.RowLoad;
import io.github.flinkworkday.incremental.run.Run;
import io.github.flinkworkday.incremental.run.SourceState;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Takes one load from its definition to its commit, while the table's lock is held. */
final class TableRunner {
    private final LoadDefinition load;
    private final WarehouseWriter target;
    private final TableRecord record;
    private final Session session;
    private final Sources sources;
    private final Jobs jobs;

    TableRunner(
            LoadDefinition load,
            WarehouseWriter target,
            TableRecord record,
            Sources sources,
            Jobs jobs) {
        this.load = load;
        this.target = target;
        this.record = record;
        this.session = target.session();
        this.sources = sources;
        this.jobs = jobs;
    }

    /**
     * @param versionTime at which a history's versions are to begin and end, if its past allows;
     *     null for the commit's own time
     */
    CommitResult run(boolean fullRefresh, @Nullable Instant versionTime) {
        Map<String, String> properties = fullRefresh ? new HashMap<>() : record.properties();
        LogicDigests logic = new LogicDigests(load, sources);
        Optional<SourceState> state = SourceState.of(load, logic, sources, session);
        if (!fullRefresh) {
            IncrementLog.find(session, load.table, record)
                    .ifPresent(log -> log.overrides().refuseThoseForNobody(load.dataflows()));
            LoadWarnings.ofLookbacks(load, sources);
        }
        if (!fullRefresh && Increment.anyHasMark(load, target.marks())) {
            target.table()
                    .filter(session.tables()::wasEmptied)
                    .ifPresent(table -> LoadWarnings.ofEmptiedTable(load));
            LoadWarnings.ofChangedLogic(load, logic.changedSince(properties));
            logic.continueIn(properties);
        } else {
            logic.beginIn(properties);
        }
        if (state.isPresent() && state.get().isAsLastLoadLeftIt(properties, target.marks())) {
            LoadWarnings.ofStaleness(load, sources, null);
            return recordNothingNew(properties);
        }

        SourceState.forget(properties);
        try (Run run =
                new Run(
                        load,
                        target,
                        sources,
                        jobs,
                        fullRefresh ? Run.Purpose.FULL_REFRESH : Run.Purpose.LOAD,
                        properties)) {
            LoadWarnings.ofStaleness(load, sources, run.types.cursorType());
            ConnectorTarget connector = record.isExternal() ? new ConnectorTarget(run) : null;
            Evaluation evaluation = connector != null ? connector.evaluate() : evaluate(run);
            state.ifPresent(taken -> taken.remember(run));
            return connector != null
                    ? connector.commit(evaluation)
                    : target.commit(
                            evaluation.rows,
                            datedAt(versionTime, evaluation.merge),
                            run.bookmark());
        }
    }

    LoadComparison verify() {
        if (record.isExternal()) {
            throw invalid(
                    "%s has a connector, and only a table in the warehouse can be verified.",
                    load.table);
        }
        try (Run run = new Run(load, target, sources, jobs, Run.Purpose.VERIFY, new HashMap<>())) {
            Evaluation evaluation = evaluate(run);
            // A column whose change makes no new version is no difference either.
            evaluation.merge.build().uncompared.forEach(evaluation.merge::helperColumn);
            Map<Difference.Kind, Long> counts = new EnumMap<>(Difference.Kind.class);
            evaluation.rows.differences(
                    evaluation.merge.build(),
                    Scope.ALL,
                    difference -> counts.merge(difference.kind(), 1L, Long::sum));
            return new LoadComparison(load.table, counts);
        }
    }

    private Evaluation evaluate(Run run) {
        return load.pit != null ? new PitLoad(run, load.pit).evaluate() : RowLoad.forWarehouse(run);
    }

    /**
     * Another load may have written the table since that time, and a version must not end before it
     * began.
     */
    private Merge datedAt(@Nullable Instant versionTime, Merge.Builder merge) {
        if (versionTime != null
                && record.nextCommitTime(versionTime).equals(versionTime)
                && !versionTime.isAfter(Instant.now())) {
            merge.dateVersionsAt(versionTime);
        }
        return merge.build();
    }

    private CommitResult recordNothingNew(Map<String, String> properties) {
        List<Advance> advances =
                load.dataflows().stream()
                        .map(flow -> new Advance(flow, target.marks().of(flow), null, null))
                        .collect(Collectors.toList());
        return target.recordOnly(
                Merge.into(load.tableDefinition()).build(),
                new Bookmark("load", null, advances, false, properties),
                RowCounts.NONE);
    }
}
