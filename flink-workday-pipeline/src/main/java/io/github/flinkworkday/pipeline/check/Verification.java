package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Difference;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.commit.Scopes;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.PartitionSlices;
import io.github.flinkworkday.pipeline.plan.Partitions;
import io.github.flinkworkday.pipeline.plan.Slices;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.read.SideBySide;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/** Compares tables with their reports. Each report is staged, and the destination compares. */
@Internal
public final class Verification {
    private static final String SET_ASIDE = "set aside";

    private final Host host;
    private final Period period;
    private final Consumer<Mismatch> receiver;

    /** The receiver is called from several threads. */
    public Verification(Host host, Period period, Consumer<Mismatch> receiver) {
        this.host = host;
        this.period = period;
        this.receiver = receiver;
    }

    /** A row that is missing, extra, different or set aside. An element of the key may be null. */
    @Internal
    public record Mismatch(String table, String kind, List<String> key, List<String> columns) {}

    /** How one table compared. It has a sentence for people unless it could not be compared. */
    @Internal
    public record Verdict(ExitStatus status, Optional<String> sentence) {}

    public List<Verdict> verify(List<PipelineTable> tables) {
        Map<PipelineTable, Verdict> verdicts = new SideBySide(host).run(tables, Comparison::new);
        return tables.stream().map(verdicts::get).toList();
    }

    private Verdict compare(PipelineTable table, Budget.Share share) {
        StoredState stored =
                StoredState.of(table.name(), table.destination().state(table.tableName()));
        if (!stored.exists()) {
            throw ExplainedException.needsAPerson(
                    "There is no such table in " + table.destination() + ". Load it with run.");
        }
        new Safeguards(table, stored).requireOwnTable();
        ReportColumns columns = ReportColumns.toCompare(table, table.describe(share), stored);
        columns.refuseChangedAliases();
        ReportTable report = columns.table();
        new Safeguards(table, columns.inTodaysTerms()).requireSameDefinition(report);
        columns.requireFit();
        UpdatePlan plan = plan(table, report, stored.progress(report));
        Map<String, Long> counts = new LinkedHashMap<>();
        Consumer<Mismatch> counting =
                receiver.andThen(mismatch -> counts.merge(mismatch.kind(), 1L, Long::sum));
        ReportReader reader = new ReportReader(table, columns, host, share);
        Compared total = new Compared(0, 0);
        try (OpenTable open = table.destination().read(table.tableName())) {
            if (table.shape() == Shape.Kind.PARTITIONED) {
                for (Slices slices = new PartitionSlices(plan, host.clock());
                        slices.hasNext();
                        slices.read(total.rows())) {
                    total = total.plus(compare(reader, open, slices.next(plan.before), counting));
                }
            } else {
                total = compare(reader, open, plan, counting);
            }
        }
        String compared =
                Wording.count(total.rows(), "row")
                        + " read, for "
                        + report.shape.describe(plan)
                        + (total.superseded() == 0
                                ? ""
                                : ", of which "
                                        + Wording.superseded(
                                                total.superseded(), report.layout.key));
        return new Verdict(
                counts.isEmpty() ? ExitStatus.DONE : ExitStatus.DIFFERENCES,
                Optional.of(
                        table.name() + sentence(table, counts, compared, columns.keptAsTheyAre())));
    }

    /** The work on one table. */
    private final class Comparison implements SideBySide.Work<Verdict> {
        private final PipelineTable table;
        @Nullable private Verdict verdict;

        Comparison(PipelineTable table) {
            this.table = table;
        }

        @Override
        public void run(Budget.Share share) {
            verdict = compare(table, share);
        }

        @Override
        public Verdict end(@Nullable ExplainedException failure, boolean tried) {
            return failure == null
                    ? requireNonNull(verdict)
                    : new Verdict(failure.status(), Optional.empty());
        }
    }

    private record Compared(long rows, long superseded) {
        Compared plus(Compared other) {
            return new Compared(rows + other.rows, superseded + other.superseded);
        }
    }

    private Compared compare(
            ReportReader reader, OpenTable open, UpdatePlan plan, Consumer<Mismatch> found) {
        try (ReportReader.Batch batch = reader.read(plan, open)) {
            PipelineTable table = batch.columns().table();
            Scopes scopes = new Scopes(batch.columns(), plan);
            Merge.Builder merge = batch.columns().merge();
            if (period.isBounded() && table.isIncremental()) {
                // The range says nothing of a version that is dated after it.
                merge.replaceOnlyWithin(scopes.notAfter());
            }
            long rows =
                    batch.rows()
                            .differences(
                                    merge.build(),
                                    scopes.covered(),
                                    difference -> found.accept(mismatchOf(table, difference)));
            batch.status().badRows.forEach(row -> found.accept(mismatchOf(table, row)));
            return new Compared(rows, batch.rows().superseded());
        }
    }

    /**
     * Reads as a sweep does, so that a row that is edited meanwhile doesn't pass for an extra one.
     */
    private UpdatePlan plan(PipelineTable table, ReportTable report, Progress progress) {
        Instant now = period.now(host.clock(), report.shape.zone);
        UpdatePlan plan =
                period.isBounded()
                        ? period.plan(UpdatePlan.Kind.SWEEP, report, progress, now)
                        : report.shape.sweep(progress, now, null);
        if (plan.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "There is nothing to compare, since the range starts after its end.");
        }
        return plan.withPartitions(
                Partitions.of(
                                table,
                                report.shape,
                                now,
                                false,
                                warning -> host.listener().warning(table.name(), warning))
                        .orElseThrow()
                        .chosen(period.partitions()));
    }

    private static Mismatch mismatchOf(PipelineTable table, Difference difference) {
        String kind = difference.kind().name().toLowerCase(Locale.ROOT);
        return new Mismatch(table.name(), kind, difference.key(), difference.columns());
    }

    private static Mismatch mismatchOf(PipelineTable table, BadRow row) {
        List<String> key =
                Stream.ofNullable(row.key).flatMap(List::stream).map(String::valueOf).toList();
        return new Mismatch(table.name(), SET_ASIDE, key, List.of(row.column));
    }

    private static String sentence(
            PipelineTable table, Map<String, Long> counts, String compared, Set<String> skipped) {
        if (!counts.isEmpty()) {
            String found =
                    counts.entrySet().stream()
                            .map(count -> count.getValue() + " " + count.getKey())
                            .collect(joining(", "));
            return " differs from the report (%s): %s. %s"
                    .formatted(
                            compared,
                            found,
                            counts.keySet().equals(Set.of(SET_ASIDE))
                                    ? "Those rows arrive with the first run after they are mended."
                                    : remedy(table));
        }
        return skipped.isEmpty()
                ? " equals the report: " + compared + "."
                : " has no difference in the columns that are still read: %s. Not compared: %s."
                        .formatted(compared, String.join(", ", skipped));
    }

    private static String remedy(PipelineTable table) {
        return switch (table.shape()) {
            case SNAPSHOT -> "A run mends that.";
            case PARTITIONED ->
                    "A run with --sweep or --partition mends that, and deletes the extra rows.";
            case BY_COLUMN, BY_HIDDEN_CURSOR ->
                    "A run with --sweep over the same range mends that, and deletes the extra rows.";
        };
    }
}
