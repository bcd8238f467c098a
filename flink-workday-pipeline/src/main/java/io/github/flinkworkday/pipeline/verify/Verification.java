package io.github.flinkworkday.pipeline.verify;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Difference;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.plan.Scopes;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.tenant.Share;
import io.github.flinkworkday.pipeline.tenant.SideBySide;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/** Compares tables with their reports. Each report is staged, and the destination compares. */
@Internal
public final class Verification {
    private final Host host;
    private final Period period;
    private final BiConsumer<String, Difference> receiver;

    /** The receiver gets each difference with the name of its table, from several threads. */
    public Verification(Host host, Period period, BiConsumer<String, Difference> receiver) {
        this.host = host;
        this.period = period;
        this.receiver = receiver;
    }

    /** How one table compared. It has a sentence for people unless it could not be compared. */
    @Internal
    public record Verdict(ExitStatus status, Optional<String> sentence) {}

    public List<Verdict> verify(List<PipelineTable> tables) {
        Map<PipelineTable, Verdict> verdicts =
                new SideBySide(host)
                        .run(
                                tables,
                                table ->
                                        new SideBySide.Work<Verdict>() {
                                            @Nullable private Verdict verdict;

                                            @Override
                                            public void run(Share share) {
                                                verdict = compare(table, share);
                                            }

                                            @Override
                                            public Verdict end(
                                                    @Nullable ExplainedException failure,
                                                    boolean tried) {
                                                return failure == null
                                                        ? requireNonNull(verdict)
                                                        : new Verdict(
                                                                failure.status(), Optional.empty());
                                            }
                                        });
        return tables.stream().map(verdicts::get).toList();
    }

    private Verdict compare(PipelineTable table, Share share) {
        StoredState stored =
                StoredState.of(table.name(), table.destination().state(table.tableName()));
        if (!stored.exists()) {
            throw ExplainedException.needsAPerson(
                    "There is no such table in " + table.destination() + ". Load it with run.");
        }
        Safeguards safeguards = new Safeguards(table, stored);
        safeguards.requireOwnTable();
        ReportColumns columns = ReportColumns.of(table, ReportReader.schemaOf(share), stored);
        safeguards.requireSameDefinition(columns.table());
        columns.requireTypesFit();
        UpdatePlan plan = plan(columns.table(), stored.progress(columns.table()));
        if (plan.ticks.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "There is nothing to compare, since the range starts after its end.");
        }

        Map<Difference.Kind, Long> counts = new EnumMap<>(Difference.Kind.class);
        try (OpenTable open = table.destination().read(table.tableName());
                ReportReader.Batch batch =
                        new ReportReader(table, columns, host, share).read(plan, open)) {
            ReportTable report = batch.columns().report();
            Merge.Builder merge = batch.columns().merge();
            if (period.isBounded() && table.isIncremental()) {
                // The range says nothing of a version that is dated after it.
                merge.replaceOnlyWithin(Scopes.notAfter(plan, report));
            }
            long rows =
                    batch.rows()
                            .differences(
                                    merge.build(),
                                    Scopes.coveredBy(plan, report),
                                    difference -> {
                                        counts.merge(difference.kind(), 1L, Long::sum);
                                        receiver.accept(table.name(), difference);
                                    });
            String compared =
                    Wording.count(rows, "row") + " read, for " + plan.describe(report.rules);
            return new Verdict(
                    counts.isEmpty() ? ExitStatus.DONE : ExitStatus.DIFFERENCES,
                    Optional.of(
                            table.name()
                                    + sentence(table, counts, compared, columns.keptAsTheyAre())));
        }
    }

    /**
     * Reads as a sweep does, so that a row that is edited meanwhile doesn't pass for an extra one.
     */
    private UpdatePlan plan(ReportTable report, Progress progress) {
        Instant now = period.now(host.clock(), report.rules.zone);
        if (report.rules.cursor == null) {
            return UpdatePlan.next(report.rules, progress, now, Range.ALL);
        }
        return period.isBounded()
                ? period.plan(UpdatePlan.Kind.SWEEP, report, progress, now)
                : UpdatePlan.sweep(report.rules, progress, now, null);
    }

    private static String sentence(
            PipelineTable table,
            Map<Difference.Kind, Long> counts,
            String compared,
            Set<String> skipped) {
        if (!counts.isEmpty()) {
            String found =
                    counts.entrySet().stream()
                            .map(
                                    count ->
                                            count.getValue()
                                                    + " "
                                                    + count.getKey()
                                                            .name()
                                                            .toLowerCase(Locale.ROOT))
                            .collect(joining(", "));
            return " differs from the report (%s): %s. %s"
                    .formatted(
                            compared,
                            found,
                            table.isIncremental()
                                    ? "A run with --sweep over the same range mends that, and deletes the extra rows."
                                    : "A run mends that.");
        }
        return skipped.isEmpty()
                ? " equals the report: " + compared + "."
                : " has no difference in the columns that are still read: %s. Not compared: %s."
                        .formatted(compared, String.join(", ", skipped));
    }
}
