package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.connector.format.ReportSchema;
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
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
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
    /** A start that is the same this much later does not depend on today's date. */
    private static final Duration OVER_A_YEAR = Duration.ofDays(400);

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

    public Prepared prepare(StoredState stored, Optional<ReportSchema> schema, boolean sweep) {
        StoredState kept = settings.fullRefresh() ? StoredState.NONE : stored;
        ReportColumns columns = ReportColumns.toLoad(table, schema, stored, settings.fullRefresh());
        ReportTable report = columns.table();
        Safeguards safeguards = new Safeguards(table, kept);
        safeguards.requireSameDefinition(report);
        columns.requireFit();
        columns.unmetOptions().forEach(warnings);
        Progress progress =
                settings.fullRefresh() ? startOfRefresh(report, stored) : stored.progress(report);
        UpdatePlan whole = plan(report, progress, sweep);
        Optional<Partitions> partitions =
                Partitions.of(table, report.rules, whole.began, settings.dryRun(), warnings);
        List<List<String>> chosen =
                partitions.map(listed -> choose(listed, kept.coverage(), sweep)).orElse(List.of());
        UpdatePlan plan =
                chosen.isEmpty()
                        ? whole.withUnits(new Range(1, 0), whole.before)
                        : whole.withPartitions(chosen);

        table.options().agingRows().ifPresent(warnings);
        safeguards.otherReport(report).ifPresent(warnings);
        if ((plan.kind == UpdatePlan.Kind.INCREMENT || report.rules.isPartitioned())
                && kept.table().is(Trait.WAS_EMPTIED)) {
            warnings.accept(
                    "The table was emptied since its last load, so it is loaded from the start.");
        } else if (plan.kind == UpdatePlan.Kind.INCREMENT
                && progress.mark != null
                && progress.mark.toInstant(report.rules.zone).isAfter(plan.began)) {
            warnings.accept(
                    "The mark, %s, is in the future, so rows dated before it are skipped. Set it back with %s."
                            .formatted(progress.mark, table.logCommand("rewind", " DATE")));
        }
        Prepared update =
                new Prepared(
                        table,
                        settings,
                        stored,
                        columns,
                        plan,
                        partitions.map(Partitions::all).orElse(List.of()));
        if (update.tracksSplitValues()
                && !chosen.isEmpty()
                && !Coverage.NONE.with(chosen).loaded().containsAll(update.coverage().loaded())) {
            warnings.accept(
                    "A value has left split.values-from. Its rows are no longer updated, and count as gone wherever a sweep, or an update without a key, reads their dates.");
        }
        return update;
    }

    private List<List<String>> choose(Partitions listed, Coverage coverage, boolean sweep) {
        if (!table.options().isPartitioned()) {
            return listed.all();
        }
        return sweep || !settings.period().partitions().isEmpty()
                ? listed.chosen(settings.period().partitions())
                : listed.due(coverage);
    }

    /** Whether a plain run is to sweep after its increment. */
    public boolean isSweepDue(StoredState before) {
        Instant last = requireNonNullElse(before.remembered().sweptAt(), Instant.EPOCH);
        return !settings.sweep()
                && !settings.fullRefresh()
                && !settings.period().isBounded()
                && before.exists()
                && table.options()
                        .sweepInterval()
                        .filter(interval -> !last.plus(interval).isAfter(clock.instant()))
                        .isPresent();
    }

    /**
     * A refresh with a rolling start goes back to the first load's start, or it would drop the rows
     * in between.
     */
    private Progress startOfRefresh(ReportTable report, StoredState stored) {
        Progress fresh = StoredState.NONE.progress(report);
        Cursor cursor = report.rules.cursor;
        Instant now = settings.period().now(clock, report.rules.zone);
        boolean rolls =
                cursor != null
                        && cursor.nextRange(fresh, now).first
                                != cursor.nextRange(fresh, now.plus(OVER_A_YEAR)).first;
        return rolls ? new Progress(fresh.mark, stored.remembered().firstStart(), false) : fresh;
    }

    private UpdatePlan plan(ReportTable report, Progress progress, boolean sweep) {
        Period period = settings.period();
        Instant now = period.now(clock, report.rules.zone);
        if (sweep && report.rules.cursor != null && !report.rules.cursor.hasColumn()) {
            requireSweepOfAll(progress, now, report.rules.zone);
        }
        if (report.rules.cursor != null && period.isBounded()) {
            return period.plan(
                    sweep ? UpdatePlan.Kind.SWEEP : UpdatePlan.Kind.BACKFILL,
                    report,
                    progress,
                    now);
        } else if (report.rules.cursor == null || !sweep) {
            return UpdatePlan.next(report.rules, progress, now, Range.ALL);
        } else if (table.options().get("deletes.sweep-range").isEmpty()) {
            throw table.report()
                    .place()
                    .error(
                            "--sweep needs a range: pass --from, or set deletes.sweep-range under options to a duration or to all. There is no default, since Workday may have purged rows that you want to keep.");
        }
        return UpdatePlan.sweep(report.rules, progress, now, report.schedule.sweepRange);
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
