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
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNullElse;

/**
 * Decides what a table's next update reads. {@code run} and {@code check} both start here, and so
 * refuse alike.
 */
@Internal
public final class Planner {
    /** Long enough to move any start that follows today. */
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
        ReportColumns columns = ReportColumns.of(table, schema, kept);
        ReportTable report = columns.table();
        Safeguards safeguards = new Safeguards(table, kept);
        safeguards.requireSameDefinition(report);
        columns.requireTypesFit();
        Progress progress =
                settings.fullRefresh() ? startOfRefresh(report, stored) : stored.progress(report);
        UpdatePlan plan = plan(report, progress, sweep);

        table.options().agingRows().ifPresent(warnings);
        safeguards.otherReport(report).ifPresent(warnings);
        if (plan.kind == UpdatePlan.Kind.INCREMENT && kept.table().is(Trait.WAS_EMPTIED)) {
            warnings.accept(
                    "The table was emptied since its last load, so it is loaded from the start.");
        } else if (plan.kind == UpdatePlan.Kind.INCREMENT
                && progress.mark != null
                && progress.mark.toInstant(report.rules.zone).isAfter(plan.began)) {
            warnings.accept(
                    "The mark, %s, is in the future, so rows dated before it are skipped. Set it back with %s."
                            .formatted(progress.mark, table.logCommand("rewind", " DATE")));
        }
        return new Prepared(table, settings, stored, columns, plan);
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
     * A rolling start has moved on since the first load, and would drop all the rows in between.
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
}
