package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.analysis.BaseTable;
import io.github.flinkworkday.incremental.analysis.Increment;
import io.github.flinkworkday.incremental.analysis.LoadAnalysis;
import io.github.flinkworkday.incremental.analysis.LogicDigests;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.LoadOptions;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Difference;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.pit.PitLoad;
import io.github.flinkworkday.incremental.run.ChangedGroups;
import io.github.flinkworkday.incremental.run.ConnectorTarget;
import io.github.flinkworkday.incremental.run.CursorCheck;
import io.github.flinkworkday.incremental.run.CursorLoad;
import io.github.flinkworkday.incremental.run.Evaluation;
import io.github.flinkworkday.incremental.run.Fingerprints;
import io.github.flinkworkday.incremental.run.FollowedChanges;
import io.github.flinkworkday.incremental.run.RepeatGuard;
import io.github.flinkworkday.incremental.run.ReplacingLoad;
import io.github.flinkworkday.incremental.run.Run;
import io.github.flinkworkday.incremental.run.SourceState;
import io.github.flinkworkday.incremental.run.Steering;
import io.github.flinkworkday.incremental.run.Way;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Takes one load from its definition to its commit, while the table's lock is held.
 *
 * <ol>
 *   <li>If the logic has changed or the table was emptied, it rebuilds the table, or stops where
 *       that would lose rows.
 *   <li>A load whose cursor is enough, or is what a person has asked for, reads the rows past its
 *       marks. It evaluates whole if a check finds that the cursor has missed a change.
 *   <li>Any other compares fingerprints, and then does nothing, replaces groups, or evaluates
 *       whole.
 * </ol>
 */
final class TableRunner {
    private static final Logger LOG = LoggerFactory.getLogger(TableRunner.class);

    /** A table without this property was last loaded by a release whose cursors removed no row. */
    private static final String EQUALS_SOURCE = "equals-source";

    private static final String GUARD_ADVICE =
            "A source that lost its rights or has a new filter looks just like this. If the rows are really gone, set 'load.max-delete-share' to '1' for one load.";

    private final LoadDefinition load;
    private final WarehouseWriter target;
    private final TableRecord record;
    private final Session session;
    private final Sources sources;
    private final Jobs jobs;
    private final LoadAnalysis analysis;
    private @Nullable Instant versionTime;

    TableRunner(
            LoadDefinition defined,
            WarehouseWriter target,
            TableRecord record,
            Sources sources,
            Jobs jobs) {
        this.load = sources.withLookbackOfSource(defined, target.marks());
        this.target = target;
        this.record = record;
        this.session = target.session();
        this.sources = sources;
        this.jobs = jobs;
        this.analysis = LoadAnalysis.ofExisting(load, session, sources, jobs);
    }

    /**
     * Has a history's versions begin and end at this time, if its past allows, and not at the
     * commit's.
     */
    void dateVersionsAt(@Nullable Instant time) {
        versionTime = time;
    }

    LoadResult run() {
        analysis.check(record.isExternal());
        IncrementLog.find(session, load.table, record)
                .ifPresent(log -> log.overrides().refuseThoseForNobody(load.dataflows()));
        Map<String, String> properties = record.properties();
        Steering steering = new Steering(load, target, properties);
        LogicDigests logic = new LogicDigests(load, sources, analysis, jobs);
        Optional<String> reason = whyRebuild(logic, steering);
        if (reason.isPresent()) {
            return rebuild(Way.whole(reason.get()));
        }
        logic.beginIn(properties);
        steering.rememberIn(properties);
        properties.put(EQUALS_SOURCE, "true");
        return analysis.follows()
                ? follow(logic, steering, properties)
                : goByCursor(logic, steering, properties);
    }

    LoadResult fullRefresh() {
        analysis.check(record.isExternal());
        return rebuild(Way.FULL_REFRESH);
    }

    private Optional<String> whyRebuild(LogicDigests logic, Steering steering) {
        boolean keepsRows = load.keepsRows() || record.isExternal();
        boolean goesOn =
                load.isSnapshot()
                        ? keepsRows && session.exists(session.sql(load.table))
                        : Increment.anyHasMark(load, target.marks());
        // A person who has just set a mark has said where this logic is to begin.
        boolean isAccepted = steering.isFresh && (keepsRows || steering.hasCutOff);
        if (isAccepted || (!goesOn && (keepsRows || load.isSnapshot()))) {
            return Optional.empty();
        }
        String changed = String.join(", ", logic.changedSince(record.properties()));
        String reason;
        if (goesOn && target.table().filter(session.tables()::wasEmptied).isPresent()) {
            reason = load.table + " was emptied";
        } else if (changed.isEmpty()) {
            return Optional.empty();
        } else if (keepsRows) {
            throw invalid(
                    "The logic of %s has changed since it was filled (%s), and it may hold rows that its source no longer has. Nothing was changed. Run a full refresh to load it anew, or insert a mark into %s from which the new logic is to hold.",
                    load.table, changed, load.table.log());
        } else {
            reason = "the logic has changed: " + changed;
        }
        if (steering.hasCutOff) {
            throw Steering.standsInTheWay(load.table, reason);
        }
        return Optional.of(reason);
    }

    private LoadResult rebuild(String way) {
        Map<String, String> properties = new HashMap<>(Map.of(EQUALS_SOURCE, "true"));
        LogicDigests logic = new LogicDigests(load, sources, analysis, jobs);
        logic.beginIn(properties);
        boolean isAsked = way.equals(Way.FULL_REFRESH);
        boolean limitsShare =
                !isAsked || load.isSnapshot() || load.has(LoadOptions.MAX_DELETE_SHARE);
        DeleteGuard guard =
                limitsShare
                        ? usualGuard()
                        : unlessPassingDeletesOn(DeleteGuard.againstEmptying(GUARD_ADVICE));
        try (Run run = newRun(Run.Purpose.FULL_REFRESH, properties)) {
            Fingerprints found =
                    analysis.follows()
                            ? new Fingerprints(
                                    load, logic, analysis, session, Steering.NONE, Map.of())
                            : null;
            Evaluation evaluation =
                    found == null ? fromStartByCursor(run, logic, guard) : whole(run, guard);
            run.way = way;
            if (!isAsked) {
                refuseUnaskedLoss(evaluation);
            }
            return found == null
                    ? result(run, commit(run, evaluation))
                    : commit(run, evaluation, found);
        }
    }

    private Evaluation fromStartByCursor(Run run, LogicDigests logic, DeleteGuard guard) {
        Optional<SourceState> state = SourceState.of(load, logic, analysis, sources, session);
        CursorCheck check = new CursorCheck(run, analysis.cursor, Map.of());
        Evaluation evaluation = byCursor(run);
        if (load.pit == null) {
            evaluation.merge.guard(guard);
        }
        new RepeatGuard(run).remember();
        check.remember();
        state.ifPresent(taken -> taken.remember(run));
        return evaluation;
    }

    private LoadResult goByCursor(
            LogicDigests logic, Steering steering, Map<String, String> properties) {
        Fingerprints.forget(properties);
        Optional<SourceState> state = SourceState.of(load, logic, analysis, sources, session);
        if (state.isPresent() && state.get().isAsLastLoadLeftIt(properties, target.marks())) {
            return recordNothingNew(properties);
        }
        SourceState.forget(properties);
        try (Run run = newRun(Run.Purpose.LOAD, properties)) {
            RepeatGuard repeats = new RepeatGuard(run);
            repeats.check();
            CursorCheck check = new CursorCheck(run, analysis.cursor, record.properties());
            Optional<String> reason =
                    check.lacksFingerprints() && !steering.hasCutOff
                            ? Optional.of("no earlier load to go on from")
                            : check.whyWhole();
            Evaluation evaluation =
                    reason.isPresent() ? wholeBecause(reason.get(), run, steering) : byCursor(run);
            repeats.remember();
            check.remember();
            state.ifPresent(taken -> taken.remember(run));
            return result(run, commit(run, evaluation));
        }
    }

    private Evaluation wholeBecause(String reason, Run run, Steering steering) {
        if (steering.hasCutOff) {
            throw Steering.standsInTheWay(load.table, reason);
        }
        run.way = Way.whole(reason);
        Evaluation evaluation = whole(run, usualGuard());
        refuseUnaskedLoss(evaluation);
        return evaluation;
    }

    private LoadResult follow(
            LogicDigests logic, Steering steering, Map<String, String> properties) {
        SourceState.forget(properties);
        Fingerprints found = new Fingerprints(load, logic, analysis, session, steering, properties);
        boolean beginsAtCutOff = steering.hasCutOff && (steering.isFresh || isOfEarlierRelease());
        boolean hasSnapshots = load.pit != null && load.pit.snapshots != null;
        if (found.showNoChange() && !beginsAtCutOff && !hasSnapshots) {
            found.rememberUnchangedIn(properties);
            return recordNothingNew(properties);
        }
        try (Run run = newRun(Run.Purpose.LOAD, properties)) {
            if (beginsAtCutOff) {
                // After a mere rewind, the changes that the cursor does not show are still to be
                // followed.
                boolean isRewind = !steering.hasNewCutOff() && Fingerprints.areKeptIn(properties);
                RepeatGuard repeats = new RepeatGuard(run);
                repeats.check();
                Evaluation evaluation = byCursor(run);
                repeats.remember();
                return isRewind
                        ? result(run, commit(run, evaluation))
                        : commit(run, evaluation, found);
            }
            RepeatGuard.forget(properties);
            Optional<List<ChangedGroups>> groups = FollowedChanges.find(run, found);
            if (groups.isPresent()) {
                run.way = Way.GROUPS;
                return commit(run, ofGroups(run, groups.get()), found);
            }
            return commit(run, wholeBecause(found.whyWhole().orElseThrow(), run, steering), found);
        }
    }

    /**
     * A fact needs none if all tables under it are loaded ones, whose own guards have had their
     * say.
     */
    private DeleteGuard unlessPassingDeletesOn(DeleteGuard usual) {
        boolean passesDeletesOn =
                load.kind != LoadDefinition.Kind.STAGE
                        && !load.keepsRows()
                        && !load.has(LoadOptions.MAX_DELETE_SHARE)
                        && analysis.baseTables().stream().allMatch(BaseTable::isLoaded);
        return passesDeletesOn ? DeleteGuard.NONE : usual;
    }

    private DeleteGuard usualGuard() {
        return unlessPassingDeletesOn(DeleteGuard.of(load.maxDeleteShare, GUARD_ADVICE));
    }

    /** Under an earlier release, the table was promised the rows that its source has lost since. */
    private void refuseUnaskedLoss(Evaluation evaluation) {
        if (!isOfEarlierRelease() || !Increment.anyHasMark(load, target.marks())) {
            return;
        }
        long extra = differences(evaluation).getOrDefault(Difference.Kind.EXTRA, 0L);
        if (extra == 0) {
            return;
        }

        throw invalid(
                "%s has %s rows that its source no longer gives. An earlier release kept them, and this one would remove them. Nothing was changed. Run a full refresh to have the table equal its source from now on, or %s to keep them.",
                load.table,
                extra,
                load.pit == null ? load.settingThatKeepsRows() : "copy the table first");
    }

    private boolean isOfEarlierRelease() {
        return !record.properties().containsKey(EQUALS_SOURCE);
    }

    LoadComparison verify() {
        if (record.isExternal()) {
            throw invalid(
                    "%s has a connector, and only a table in the warehouse can be verified.",
                    load.table);
        }
        try (Run run = newRun(Run.Purpose.VERIFY, new HashMap<>())) {
            Evaluation evaluation =
                    analysis.follows() ? whole(run, DeleteGuard.NONE) : byCursor(run);
            // A column whose change makes no new version is no difference either.
            evaluation.merge.build().replacement.uncompared.forEach(evaluation.merge::helperColumn);
            return new LoadComparison(load.table, differences(evaluation));
        }
    }

    private static Map<Difference.Kind, Long> differences(Evaluation evaluation) {
        Map<Difference.Kind, Long> counts = new EnumMap<>(Difference.Kind.class);
        evaluation.rows.differences(
                evaluation.merge.build(),
                Scope.ALL,
                difference -> counts.merge(difference.kind(), 1L, Long::sum));
        return counts;
    }

    private Run newRun(Run.Purpose purpose, Map<String, String> properties) {
        return new Run(load, target, sources, analysis.plans, jobs, purpose, properties);
    }

    private Evaluation byCursor(Run run) {
        if (record.isExternal()) {
            return new ConnectorTarget(run).evaluate();
        }
        return load.pit != null ? new PitLoad(run, load.pit).byCursor() : CursorLoad.of(run);
    }

    private Evaluation whole(Run run, DeleteGuard guard) {
        return load.pit != null
                ? new PitLoad(run, load.pit).whole()
                : new ReplacingLoad(run, guard).whole();
    }

    private Evaluation ofGroups(Run run, List<ChangedGroups> lists) {
        return load.pit != null
                ? new PitLoad(run, load.pit).ofKeys(lists)
                : new ReplacingLoad(run, usualGuard()).ofGroups(lists);
    }

    private LoadResult commit(Run run, Evaluation evaluation, Fingerprints found) {
        found.rememberIn(run.properties);
        return result(run, found.around(() -> commit(run, evaluation)));
    }

    private CommitResult commit(Run run, Evaluation evaluation) {
        if (record.isExternal()) {
            return new ConnectorTarget(run).commit(evaluation);
        }
        // Another load may have written the table since, and a version must not end before it
        // began.
        if (versionTime != null
                && record.nextCommitTime(versionTime).equals(versionTime)
                && !versionTime.isAfter(Instant.now())) {
            evaluation.merge.dateVersionsAt(versionTime);
        }
        return target.commit(evaluation.rows, evaluation.merge.build(), run.bookmark());
    }

    private LoadResult result(Run run, CommitResult commit) {
        run.warnings.forEach(LOG::warn);
        return new LoadResult(load.table, load.dataflows(), commit, run.way, run.warnings);
    }

    private LoadResult recordNothingNew(Map<String, String> properties) {
        List<Advance> advances =
                load.dataflows().stream()
                        .map(flow -> new Advance(flow, target.marks().of(flow), null, null))
                        .collect(Collectors.toList());
        CommitResult commit =
                target.recordOnly(
                        Merge.into(load.tableDefinition()).build(),
                        new Bookmark("load", null, advances, load.isSnapshot(), properties),
                        RowCounts.NONE);
        return new LoadResult(load.table, load.dataflows(), commit, Way.NOTHING, List.of());
    }
}
