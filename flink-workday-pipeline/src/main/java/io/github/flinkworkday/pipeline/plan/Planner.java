package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;
import io.github.flinkworkday.incremental.destination.OpenTable;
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

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

import static java.util.Objects.requireNonNull;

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

    /**
     * The update that the command line asks for.
     *
     * @param open the table, for what an earlier release kept no note of; null if that may stay
     *     unknown
     */
    public PreparedUpdate prepare(
            StoredState found, Specification source, @Nullable OpenTable open) {
        PreparedUpdate regular = prepareRegular(found, source, open);
        boolean sweepsAll =
                settings.sweep()
                        && !settings.period().isBounded()
                        && settings.period().partitions().isEmpty()
                        && table.shape() != Shape.Kind.SNAPSHOT
                        && !regular.listed().isEmpty();
        return sweepsAll ? new SweepPlanner(regular).asked() : regular;
    }

    /** The sweep that is due after an update, which has left the table in this state. */
    public Optional<PreparedUpdate> sweepAfter(
            PreparedUpdate made, StoredState found, Specification source, long storedRows) {
        // The update has warned of all that there is to warn of.
        Planner silent = new Planner(table, settings, clock, warning -> {});
        return new SweepPlanner(silent.prepareRegular(found, source, null)).after(made, storedRows);
    }

    private PreparedUpdate prepareRegular(
            StoredState found, Specification source, @Nullable OpenTable open) {
        Optional<String> question = table.options().openQuestion();
        if (question.isPresent()) {
            throw table.report().place().error(question.get());
        }
        ReportColumns columns = ReportColumns.toLoad(table, source, found, settings.fullRefresh());
        columns.refuseChangedAliases();
        columns.refuseClearValues();
        StoredState stored = columns.inTodaysTerms();
        StoredState kept = settings.fullRefresh() ? StoredState.NONE : stored;
        ReportTable report = columns.table();
        Safeguards safeguards = new Safeguards(table, kept);
        safeguards.requireSameDefinition(report);
        columns.requireFit();
        columns.unmetOptions().forEach(warnings);

        Edits edits =
                new Edits(
                        table,
                        stored,
                        columns,
                        open == null
                                ? stored.sweeps()
                                : StoredDays.adopting(stored.sweeps(), stored, columns, open));
        Instant now = settings.period().now(clock, report.shape.zone);
        Progress progress =
                settings.fullRefresh()
                        ? startOfRefresh(report, stored)
                        : edits.follow(stored.progress(report), now);
        UpdatePlan whole = plan(report, progress, now);
        if (whole.kind == UpdatePlan.Kind.INCREMENT && !settings.sweep()) {
            refuseFutureMark(kept, whole, report.shape.zone);
        }
        Optional<Partitions> partitions =
                Partitions.of(table, report.shape, whole.began, settings.dryRun(), warnings);
        List<List<String>> chosen =
                partitions.map(listed -> choose(report, listed, kept.coverage())).orElse(List.of());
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
        boolean lostASplitValue =
                table.isIncremental()
                        && table.options().get("split.values-from").isPresent()
                        && !chosen.isEmpty()
                        && !Coverage.NONE
                                .with(chosen)
                                .loaded()
                                .containsAll(kept.coverage().loaded());
        if (lostASplitValue && !settings.allowDeletes()) {
            throw ExplainedException.needsAPerson(
                    "A value has left split.values-from, so its rows would count as gone. Nothing was changed. Have it put back in that list, or give its rows up by running once with --allow-deletes.");
        } else if (lostASplitValue) {
            edits.sweepEverything("A value has left split.values-from.");
        }
        return new PreparedUpdate(
                table,
                settings,
                stored,
                columns,
                plan,
                partitions.map(Partitions::all).orElse(List.of()),
                edits.sweeps(),
                edits.notices(),
                null);
    }

    /**
     * This progress, with the start of a first load that is made today, if that is earlier than its
     * own.
     */
    public static Progress withStartOfFile(ReportTable report, Progress progress, Instant now) {
        Point start;
        try {
            start =
                    requireNonNull(
                            report.shape.next(StoredState.NONE.progress(report), now)
                                    .before
                                    .firstStart);
        } catch (WorkdayException onlyAMarkGivesOne) {
            return progress;
        }
        ZoneId zone = report.shape.zone;
        boolean isEarlier =
                progress.firstStart == null
                        || start.toInstant(zone).isBefore(progress.firstStart.toInstant(zone));
        return isEarlier ? new Progress(progress.mark, start, progress.promptsProved) : progress;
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

    private List<List<String>> choose(ReportTable report, Partitions listed, Coverage coverage) {
        if (table.shape() != Shape.Kind.PARTITIONED) {
            return listed.all();
        } else if (!settings.period().partitions().isEmpty()) {
            return listed.chosen(settings.period().partitions());
        }
        return new PromptWitnesses(report.shape, listed.all(), coverage)
                .addTo(settings.sweep() ? listed.all() : listed.due(coverage));
    }

    /**
     * A refresh with a rolling start goes back to the first load's start, or it would drop the rows
     * in between.
     */
    private Progress startOfRefresh(ReportTable report, StoredState stored) {
        Progress fresh = StoredState.NONE.progress(report);

        Instant now = settings.period().now(clock, report.shape.zone);
        // With a hidden cursor the first start is all that tells of backfills.
        return report.hasRollingStart(now) || table.shape() == Shape.Kind.BY_HIDDEN_CURSOR
                ? new Progress(
                        fresh.mark, stored.properties().firstStart(), /* promptsProved= */ false)
                : fresh;
    }

    private UpdatePlan plan(ReportTable report, Progress progress, Instant now) {
        Period period = settings.period();
        if (!period.isBounded()) {
            return report.shape.next(progress, now);
        } else if (settings.sweep() && table.shape() == Shape.Kind.BY_HIDDEN_CURSOR) {
            throw ExplainedException.wrongInput(
                    "The report does not show what its prompts filter, so only a sweep of all can tell which rows are gone. Leave out --from.");
        }
        return period.plan(UpdatePlan.Kind.BACKFILL, report, progress, now);
    }
}
