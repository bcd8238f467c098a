package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.ProgressDisplay;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Cursor;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.connector.source.UpdateStatus;
import io.github.flinkworkday.incremental.commit.Commit;
import io.github.flinkworkday.incremental.commit.CommitResult;
import io.github.flinkworkday.incremental.commit.TableLoad;
import io.github.flinkworkday.incremental.log.Dataflow;
import io.github.flinkworkday.incremental.warehouse.Session;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One update of one table, and the place where the two libraries meet: the mark comes from the
 * table's log, the connector reads the range, and one commit takes rows and new mark together.
 */
final class ReportUpdate {
    /** Long enough to move any start that follows today. */
    private static final Duration OVER_A_YEAR = Duration.ofDays(400);

    private final Feed feed;
    private final RunSettings settings;
    private final FlinkTarget flink;
    private final Console console;
    private final Clock clock;
    private final List<Outcome> outcomes = new ArrayList<>();
    private final ColumnNotices notices;
    private Outcome outcome;

    ReportUpdate(Feed feed, RunSettings settings, FlinkTarget flink, Invocation invocation) {
        this.feed = feed;
        this.settings = settings;
        this.flink = flink;
        this.console = invocation.console();
        this.clock = invocation.clock();
        this.notices = new ColumnNotices(feed, console);
        this.outcome = new Outcome(feed.name());
        outcomes.add(outcome);
    }

    List<Outcome> outcomes() {
        return outcomes;
    }

    void skip() {
        outcome.result = "not tried";
    }

    void run() {
        feed.options.agingRows().ifPresent(this::warn);
        if (settings.dryRun()) {
            dryRun();
            return;
        }
        try (TableLoad load = TableLoad.begin(feed.warehouse(), feed.table(), clock)) {
            StoredState stored = StoredState.read(load);
            requireOwnTable(stored, load.session());
            outcome.markBefore = stored.mark();
            outcome.markAfter = stored.mark();
            Optional<ReportSchema> schema = ReportReader.schemaOf(feed);
            load(load, stored, prepare(schema, stored, settings.sweep()));
            if (isSweepDue(stored)) {
                beginOutcome();
                StoredState updated = StoredState.read(load);
                load(load, updated, prepare(schema, updated, true));
            }
        }
    }

    private void dryRun() {
        StoredState stored = StoredState.NONE;
        if (feed.warehouseExists()) {
            try (Session session = feed.warehouse().connect()) {
                stored = StoredState.read(session, feed.table());
                requireOwnTable(stored, session);
            }
        }
        Optional<ReportSchema> schema = ReportReader.schemaOf(feed);
        prepare(schema, stored, settings.sweep());
        outcome.result = "dry run";
        if (isSweepDue(stored)) {
            beginOutcome();
            prepare(schema, stored, true);
            outcome.result = "dry run";
        }
    }

    private void beginOutcome() {
        outcome = new Outcome(feed.name());
        outcomes.add(outcome);
    }

    private void warn(String warning) {
        console.warn(feed.name() + ": " + warning);
    }

    private void requireOwnTable(StoredState stored, Session session) {
        stored.requireSameCatalog(feed);
        if (!settings.fullRefresh()) {
            stored.requireOwnTable(feed, session);
        }
    }

    private record Prepared(ReportColumns columns, UpdatePlan plan) {}

    private Prepared prepare(Optional<ReportSchema> schema, StoredState stored, boolean sweep) {
        outcome.markBefore = stored.mark();
        outcome.markAfter = stored.mark();
        stored.requireHistoryKept(feed);
        StoredState kept = settings.fullRefresh() ? StoredState.NONE : stored;
        ReportColumns columns = ReportColumns.of(feed, schema, kept);
        ReportTable table = columns.table();
        kept.requireSameDefinition(feed, table);
        kept.otherReport(feed, table).ifPresent(this::warn);
        columns.requireTypesFit();
        Progress progress =
                settings.fullRefresh() ? startOfRefresh(table, stored) : stored.progress(table);
        UpdatePlan plan = plan(table, progress, sweep);
        if (plan.kind == UpdatePlan.Kind.INCREMENT
                && progress.mark != null
                && progress.mark.toInstant(table.rules.zone).isAfter(plan.began)) {
            warn(
                    "The mark, %s, is in the future, so rows dated before it are skipped. Set it back with %s."
                            .formatted(progress.mark, feed.logCommand("rewind", " DATE")));
        }
        outcome.update = settings.nameOf(plan);
        outcome.range =
                table.rules.cursor == null
                        ? "all"
                        : plan.ticks.isEmpty() ? "none" : plan.describe(table.rules);
        return new Prepared(columns, plan);
    }

    /**
     * A rolling start has moved on since the first load, and would drop all the rows in between.
     */
    private Progress startOfRefresh(ReportTable table, StoredState stored) {
        Progress fresh = StoredState.NONE.progress(table);
        Cursor cursor = table.rules.cursor;
        Instant now = settings.period().now(clock, table.rules.zone);
        boolean rolls =
                cursor != null
                        && cursor.nextRange(fresh, now).first
                                != cursor.nextRange(fresh, now.plus(OVER_A_YEAR)).first;
        return rolls ? new Progress(fresh.mark, stored.firstStart(table), false) : fresh;
    }

    private UpdatePlan plan(ReportTable table, Progress progress, boolean sweep) {
        Period period = settings.period();
        Instant now = period.now(clock, table.rules.zone);
        if (table.rules.cursor != null && period.isBounded()) {
            return period.plan(
                    sweep ? UpdatePlan.Kind.SWEEP : UpdatePlan.Kind.BACKFILL, table, progress, now);
        } else if (table.rules.cursor == null || !sweep) {
            return UpdatePlan.next(table.rules, progress, now, Range.ALL);
        } else if (feed.options.get("deletes.sweep-range").isEmpty()) {
            throw feed.report
                    .place()
                    .error(
                            "--sweep needs a range: pass --from, or set deletes.sweep-range under options to a duration or to all."
                                    + " There is no default, since Workday may have purged rows that you want to keep.");
        }
        return UpdatePlan.sweep(table.rules, progress, now, table.schedule.sweepRange);
    }

    private boolean isSweepDue(StoredState before) {
        return !settings.sweep()
                && !settings.fullRefresh()
                && !settings.period().isBounded()
                && before.table() != null
                && feed.options
                        .sweepInterval()
                        .filter(
                                interval ->
                                        !before.time(StoredState.SWEPT_AT)
                                                .orElse(Instant.EPOCH)
                                                .plus(interval)
                                                .isAfter(clock.instant()))
                        .isPresent();
    }

    private void load(TableLoad load, StoredState stored, Prepared prepared) {
        ReportColumns columns = prepared.columns();
        UpdatePlan whole = prepared.plan();
        console.say(feed.name() + ": Reading " + whole.describe(columns.table().rules) + ".");
        ReportReader reader = new ReportReader(feed, columns, flink, console);
        try {
            if (columns.areUnknown() && !whole.ticks.isEmpty()) {
                try (ProgressDisplay display =
                        new ProgressDisplay(console, clock, feed.name() + " (columns)")) {
                    reader.survey(whole, ReportReader.showingOn(display));
                }
            }
            if (columns.isEmpty()) {
                console.warn(
                        feed.name()
                                + ": No row has a column to load, so the table stays as it is.");
            } else {
                loadSlices(load, stored, prepared, reader);
                if (!stored.unlistedColumns().containsAll(columns.unlisted())) {
                    columns.lostIds().ifPresent(notice -> console.say(feed.name() + ": " + notice));
                }
            }
        } finally {
            outcome.requests = reader.requests();
        }
        outcome.result = "done";
    }

    private void loadSlices(
            TableLoad load, StoredState stored, Prepared prepared, ReportReader reader) {
        ReportColumns columns = prepared.columns();
        Slices slices = slice(prepared.plan(), columns.table(), load.session(), stored);
        Progress progress = prepared.plan().before;
        Optional<Instant> unfinished = stored.time(StoredState.UNFINISHED_SINCE);
        int windows = 0;
        try (ProgressDisplay display = new ProgressDisplay(console, clock, feed.name())) {
            while (slices.hasNext()) {
                UpdatePlan plan = slices.next(progress);
                int windowsBefore = windows;
                Consumer<Optional<UpdateStatus>> listener =
                        status ->
                                display.show(
                                        slices.share(
                                                status.map(known -> known.shareRead).orElse(0.0)),
                                        windowsBefore
                                                + status.map(known -> known.windows).orElse(0),
                                        outcome.rows.read()
                                                + status.map(known -> known.rows).orElse(0L));
                try (ReportReader.Batch batch = reader.read(plan, load.session(), listener)) {
                    listener.accept(Optional.of(batch.status()));
                    progress = batch.status().progress;
                    windows += batch.status().windows;
                    Commit commit =
                            new CommitRules(feed, settings, stored, columns.table())
                                    .applyTo(batch.commit(), plan, progress);
                    stored.save(commit, feed, columns.table(), progress, columns.unlisted());
                    if (plan.kind == UpdatePlan.Kind.INCREMENT && !settings.fullRefresh()) {
                        // One commit would have made one version of a key that several slices hold.
                        unfinished.ifPresent(commit::amendVersionsSince);
                        unfinished = Optional.of(unfinished.orElseGet(() -> nextCommitTime(load)));
                        commit.property(
                                StoredState.UNFINISHED_SINCE,
                                slices.hasNext() ? unfinished.get().toString() : null);
                    }
                    notices.beforeCommit(
                            load.session(), stored, columns.table(), batch, settings.fullRefresh());
                    CommitResult result = load.commit(batch.scratch(), commit);
                    outcome.rows = outcome.rows.plus(result.rows());
                    outcome.markAfter = result.marksAfter().of(Dataflow.DEFAULT);
                    notices.afterCommit(result, columns, stored);
                    slices.read(batch.status().rows);
                    if (slices.hasNext()) {
                        console.say(
                                feed.name()
                                        + ": Committed "
                                        + plan.describe(columns.table().rules)
                                        + ".");
                    }
                }
            }
        }
    }

    private Instant nextCommitTime(TableLoad load) {
        return load.session().tables().record(feed.table()).nextCommitTime(clock.instant());
    }

    private Slices slice(UpdatePlan whole, ReportTable table, Session session, StoredState stored) {
        Cursor cursor = table.rules.cursor;
        // A version that a later slice rejects would leave a trace, or be lost, where one commit
        // has none.
        boolean rejectionsShow =
                feed.report.table().rowFilter() != null
                        && (feed.report.table().history()
                                || feed.options.softDeletes()
                                || !table.layout.isOrderedByCursor());
        if (whole.kind != UpdatePlan.Kind.INCREMENT
                || settings.fullRefresh()
                || cursor == null
                || cursor.endPrompt == null
                || rejectionsShow) {
            return Slices.uncut(whole);
        }
        return Slices.yearly(
                whole,
                cursor.timeline,
                () -> {
                    Object greatest = stored.greatest(session, cursor.column);
                    if (greatest == null) {
                        return whole.ticks.first;
                    }
                    long value =
                            cursor.timeline.earliest(
                                    StoredState.pointOf(greatest, cursor.timeline.zone));
                    return UpdatePlan.over(
                                    table.rules,
                                    whole.kind,
                                    whole.before,
                                    whole.began,
                                    new Range(value, value))
                            .ticks
                            .last;
                });
    }
}
