package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.ExitStatus;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ProgressDisplay;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.FlinkTarget;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.incremental.commit.Comparison;
import io.github.flinkworkday.incremental.commit.Difference;
import io.github.flinkworkday.incremental.warehouse.Session;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

import static java.util.stream.Collectors.joining;

/**
 * Compares tables with their reports. The report goes to a scratch table, and the warehouse
 * compares.
 */
public final class Verification {
    private final Invocation invocation;
    private final FlinkTarget flink;
    private final Period period;
    private final OutputFormat format;
    @Nullable private ResultWriter differences;

    public Verification(
            Invocation invocation, FlinkTarget flink, Period period, OutputFormat format) {
        this.invocation = invocation;
        this.flink = flink;
        this.period = period;
        this.format = format;
    }

    public ExitStatus verify(List<Feed> feeds) {
        Accounts accounts = new Accounts();
        ExitStatus status = ExitStatus.DONE;
        for (Feed feed : feeds) {
            Optional<CommandException> failure = accounts.attempt(feed, () -> verify(feed));
            failure.ifPresent(
                    cause -> invocation.console().error(feed.name() + ": " + cause.getMessage()));
            status = status.and(failure.map(CommandException::status).orElse(ExitStatus.DONE));
            if (status == ExitStatus.INTERRUPTED) {
                break;
            }
        }
        return differences == null ? status : status.and(ExitStatus.DIFFERENCES);
    }

    private void verify(Feed feed) {
        CommandException notLoaded =
                CommandException.needsAPerson(
                        "There is no such table in " + feed.address + ". Load it with run.");
        if (!feed.warehouseExists()) {
            throw notLoaded;
        }
        try (Session session = feed.warehouse().connect()) {
            StoredState stored = StoredState.read(session, feed.table());
            if (stored.table() == null) {
                throw notLoaded;
            }
            stored.requireSameCatalog(feed);
            ReportColumns columns = ReportColumns.of(feed, ReportReader.schemaOf(feed), stored);
            stored.requireSameDefinition(feed, columns.table());
            columns.requireTypesFit();
            UpdatePlan plan = plan(columns.table(), stored.progress(columns.table()));
            if (plan.ticks.isEmpty()) {
                throw CommandException.wrongInput(
                        "There is nothing to compare, since the range starts after its end.");
            }
            compare(feed, session, columns, plan);
        }
    }

    /**
     * Reads as a sweep does, so that a row that is edited meanwhile doesn't pass for an extra one.
     */
    private UpdatePlan plan(ReportTable table, Progress progress) {
        Instant now = period.now(invocation.clock(), table.rules.zone);
        if (table.rules.cursor == null) {
            return UpdatePlan.next(table.rules, progress, now, Range.ALL);
        }
        return period.isBounded()
                ? period.plan(UpdatePlan.Kind.SWEEP, table, progress, now)
                : UpdatePlan.sweep(table.rules, progress, now, null);
    }

    private void compare(Feed feed, Session session, ReportColumns columns, UpdatePlan plan) {
        Console console = invocation.console();
        Map<Difference.Kind, Long> counts = new EnumMap<>(Difference.Kind.class);
        long rows;
        try (ProgressDisplay display =
                        new ProgressDisplay(console, invocation.clock(), feed.name());
                ReportReader.Batch batch =
                        new ReportReader(feed, columns, flink, console)
                                .read(plan, session, ReportReader.showingOn(display))) {
            console.status("");
            if (period.isBounded() && feed.isIncremental()) {
                // The range says nothing of a version that is dated after it.
                batch.commit().replaceOnlyWithin(Scopes.notAfter(plan, columns.table()));
            }

            rows =
                    Comparison.compare(
                            session,
                            feed.table(),
                            batch.scratch(),
                            batch.commit(),
                            Scopes.coveredBy(plan, columns.table()),
                            difference -> {
                                counts.merge(difference.kind(), 1L, Long::sum);
                                print(feed, difference);
                            });
        } finally {
            if (differences != null) {
                differences.flush();
            }
        }
        String compared =
                ProgressDisplay.count(rows, "row")
                        + " read, for "
                        + plan.describe(columns.table().rules);
        Set<String> skipped = columns.keptAsTheyAre();
        String verdict =
                skipped.isEmpty()
                        ? " equals the report: " + compared + "."
                        : " has no difference in the columns that are still read: %s. Not compared: %s."
                                .formatted(compared, String.join(", ", skipped));
        console.say(
                feed.name()
                        + (counts.isEmpty()
                                ? verdict
                                : " differs from the report ("
                                        + compared
                                        + "): "
                                        + counts.entrySet().stream()
                                                .map(
                                                        count ->
                                                                count.getValue()
                                                                        + " "
                                                                        + nameOf(count.getKey()))
                                                .collect(joining(", "))
                                        + (feed.isIncremental()
                                                ? ". A run with --sweep over the same range mends that, and deletes the extra rows."
                                                : ". A run mends that.")));
    }

    private void print(Feed feed, Difference difference) {
        if (differences == null) {
            differences =
                    format.open(
                            invocation.console(), List.of("table", "difference", "key", "columns"));
        }
        differences.write(
                List.of(
                        feed.name(),
                        nameOf(difference.kind()),
                        listed(difference.key()),
                        listed(difference.columns())));
    }

    private Object listed(List<String> items) {
        return format == OutputFormat.JSON
                ? items
                : items.stream().map(item -> Objects.toString(item, "NULL")).collect(joining(", "));
    }

    private static String nameOf(Difference.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
