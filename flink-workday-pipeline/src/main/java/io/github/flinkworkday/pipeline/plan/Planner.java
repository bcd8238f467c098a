package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNullElse;

/**
 * Decides what a table's next update reads. {@code run} and {@code check} both start here, and so
 * refuse alike.
 */
@Internal
public final class Planner {

    private final PipelineTable table;
    private final RunSettings settings;
    private final Clock clock;
    private final Consumer<String> warnings;

    public Planner(
            PipelineTable table, RunSettings settings, Clock clock, Consumer<String> warnings) {
        this.table = table;
        this.settings = settings;
        this.clock = clock;
        this.warnings = warnings;
    }

    /** Refuses a table that this report may not load. It needs nothing of Workday. */
    public StoredState accept(TableState state) {
        StoredState stored = StoredState.of(table.name(), state);
        Safeguards safeguards = new Safeguards(table, stored);
        safeguards.requireOwnTable();
        if (!settings.fullRefresh()) {
            safeguards.requireNoForeignRows();
        }
        return stored;
    }

    public PreparedUpdate prepare(StoredState found, Specification source, boolean sweep) {
        Optional<String> question = table.options().openQuestion();
        if (question.isPresent()) {
            throw table.report().place().error(question.get());
        }
        ReportColumns columns = ReportColumns.toLoad(table, source, found, settings.fullRefresh());
        columns.refuseChangedAliases();
        StoredState stored = columns.inTodaysTerms();
        StoredState kept = settings.fullRefresh() ? StoredState.NONE : stored;
        ReportTable report = columns.table();
        Safeguards safeguards = new Safeguards(table, kept);
        safeguards.requireSameDefinition(report);
        columns.requireFit();
        columns.unmetOptions().forEach(warnings);

        Progress progress =
                settings.fullRefresh() ? startOfRefresh(report, stored) : stored.progress(report);
        UpdatePlan whole = plan(report, progress, sweep);
        if (whole.kind == UpdatePlan.Kind.INCREMENT) {
            refuseFutureMark(kept, whole, report.shape.zone);
        }
        Optional<Partitions> partitions =
                Partitions.of(table, report.shape, whole.began, settings.dryRun(), warnings);
        List<List<String>> chosen =
                partitions
                        .map(listed -> choose(report, listed, kept.coverage(), sweep))
                        .orElse(List.of());
        UpdatePlan plan =
                chosen.isEmpty() ? whole.part(0, 0, whole.before) : whole.withPartitions(chosen);

        safeguards.otherReport().ifPresent(warnings);
        boolean buildsOnStored =
                plan.kind == UpdatePlan.Kind.INCREMENT || table.shape() == Shape.Kind.PARTITIONED;
        if (buildsOnStored && kept.startsOver()) {
            warnings.accept(
                    kept.table().is(Trait.WAS_EMPTIED)
                            ? "The table was emptied since its last load, so it is loaded from the start."
                            : "A field moves to the column of its former alias, so the report is read from the start.");
        }
        PreparedUpdate update =
                new PreparedUpdate(
                        table,
                        settings,
                        stored,
                        columns,
                        plan,
                        partitions.map(Partitions::all).orElse(List.of()));
        if (update.tracksSplitValues()
                && !chosen.isEmpty()
                && !settings.allowDeletes()
                && !Coverage.NONE.with(chosen).loaded().containsAll(update.coverage().loaded())) {
            throw ExplainedException.needsAPerson(
                    "A value has left split.values-from, so its rows would count as gone. Nothing was changed. Have it put back in that list, or give its rows up by running once with --allow-deletes.");
        }
        return update;
    }

    private void refuseFutureMark(StoredState stored, UpdatePlan plan, ZoneId zone) {
        Point mark = plan.before.mark;
        Instant now = Collections.max(List.of(clock.instant(), plan.began));
        if (mark != null && mark.toInstant(zone).isAfter(now)) {
            throw ExplainedException.needsAPerson(
                    "The mark, %s, is in the future, so rows dated before it would be skipped. Nothing was changed. Set it back with %s."
                            .formatted(
                                    mark,
                                    stored.mark() == null
                                            ? "cursor.initial-offset"
                                            : table.logCommand("rewind", " DATE")));
        }
    }

    private List<List<String>> choose(
            ReportTable report, Partitions listed, Coverage coverage, boolean sweep) {
        if (table.shape() != Shape.Kind.PARTITIONED) {
            return listed.all();
        } else if (!settings.period().partitions().isEmpty()) {
            return listed.chosen(settings.period().partitions());
        }
        return new PromptWitnesses(report.shape, listed.all(), coverage)
                .addTo(sweep ? listed.all() : listed.due(coverage));
    }

    /** Whether a plain run is to sweep after its increment. */
    public boolean isSweepDue(StoredState before) {
        Instant last = requireNonNullElse(before.properties().sweptAt(), Instant.EPOCH);
        Instant now = settings.period().now(clock, table.options().zone());
        // A sweep under a --today that has yet to come must not put off the real ones.
        boolean lastIsAhead = last.isAfter(now) && last.isAfter(clock.instant());
        return !settings.sweep()
                && !settings.fullRefresh()
                && !settings.period().isBounded()
                && before.exists()
                && table.options()
                        .sweepInterval()
                        .filter(interval -> lastIsAhead || !last.plus(interval).isAfter(now))
                        .isPresent();
    }

    /**
     * A refresh with a rolling start goes back to the first load's start, or it would drop the rows
     * in between.
     */
    private Progress startOfRefresh(ReportTable report, StoredState stored) {
        Progress fresh = StoredState.NONE.progress(report);

        Instant now = settings.period().now(clock, report.shape.zone);
        return report.hasRollingStart(now)
                ? new Progress(
                        fresh.mark, stored.properties().firstStart(), /* promptsProved= */ false)
                : fresh;
    }

    private UpdatePlan plan(ReportTable report, Progress progress, boolean sweep) {
        Period period = settings.period();
        Instant now = period.now(clock, report.shape.zone);
        if (sweep && table.shape() == Shape.Kind.BY_HIDDEN_CURSOR) {
            requireSweepOfAll(progress, now, report.shape.zone);
        }
        if (period.isBounded()) {
            return period.plan(
                    sweep ? UpdatePlan.Kind.SWEEP : UpdatePlan.Kind.BACKFILL,
                    report,
                    progress,
                    now);
        } else if (!sweep) {
            return report.shape.next(progress, now);
        } else if (table.isIncremental() && table.options().get("deletes.sweep-range").isEmpty()) {
            throw table.report()
                    .place()
                    .error(
                            "--sweep needs a range: pass --from, or set deletes.sweep-range under options to a duration or to all. There is no default, since Workday may have purged rows that you want to keep.");
        }
        return report.sweep(progress, now);
    }

    /** With a cursor that is no column, a sweep deletes every row that it does not see. */
    private void requireSweepOfAll(Progress progress, Instant now, ZoneId zone) {
        if (settings.period().isBounded()) {
            throw ExplainedException.wrongInput(
                    "The report does not show what its prompts filter, so only a sweep of all can tell which rows are gone. Leave out --from, and set deletes.sweep-range: all under options.");
        } else if (settings.period().today() != null
                && progress.mark != null
                && progress.mark.toInstant(zone).isAfter(now)) {
            throw ExplainedException.wrongInput(
                    "--today is before the mark, %s, so a sweep would take the rows that changed since for gone. Leave out --today."
                            .formatted(progress.mark));
        }
    }
}
