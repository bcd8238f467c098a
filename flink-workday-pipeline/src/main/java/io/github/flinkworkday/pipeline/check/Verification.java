package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.connector.budget.Budget;
import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.absent.AbsentRows;
import io.github.flinkworkday.pipeline.absent.Fates;
import io.github.flinkworkday.pipeline.absent.Purges;
import io.github.flinkworkday.pipeline.absent.Tallies;
import io.github.flinkworkday.pipeline.columns.ReportColumns;
import io.github.flinkworkday.pipeline.commit.Scopes;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.PartitionSlices;
import io.github.flinkworkday.pipeline.plan.Partitions;
import io.github.flinkworkday.pipeline.plan.Planner;
import io.github.flinkworkday.pipeline.plan.Slices;
import io.github.flinkworkday.pipeline.plan.StoredDays;
import io.github.flinkworkday.pipeline.read.Batch;
import io.github.flinkworkday.pipeline.read.ReportReader;
import io.github.flinkworkday.pipeline.read.SideBySide;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;
import io.github.flinkworkday.pipeline.state.Sweeps;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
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
        Tallies counts = new Tallies();
        ReportReader reader = new ReportReader(table, columns, host, share);
        Compared total = new Compared(0, 0, 0);
        List<UpdatePlan> plans;
        try (OpenTable open = table.destination().read(table.tableName())) {
            Sweeps sweeps = StoredDays.adopting(stored.sweeps(), stored, columns, open);
            plans = plans(table, report, stored, sweeps);
            if (table.shape() == Shape.Kind.PARTITIONED) {
                UpdatePlan plan = plans.get(0);
                for (Slices slices = new PartitionSlices(plan, host.clock());
                        slices.hasNext();
                        slices.read(total.rows())) {
                    total =
                            total.plus(
                                    compare(
                                            reader,
                                            open,
                                            List.of(slices.next(plan.before)),
                                            sweeps,
                                            counts));
                }
            } else {
                total = compare(reader, open, plans, sweeps, counts);
            }
        }
        String compared =
                Wording.count(total.rows(), "row")
                        + " read, for "
                        + plans.stream().map(report.shape::describe).collect(joining(", "))
                        + (total.superseded() == 0
                                ? ""
                                : ", of which "
                                        + Wording.superseded(total.superseded(), report.layout.key))
                        + (total.purged() == 0
                                ? ""
                                : "; it also keeps " + Wording.count(total.purged(), "purged row"));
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

    private record Compared(long rows, long superseded, long purged) {
        Compared plus(Compared other) {
            return new Compared(
                    rows + other.rows, superseded + other.superseded, purged + other.purged);
        }
    }

    private Compared compare(
            ReportReader reader,
            OpenTable open,
            List<UpdatePlan> plans,
            Sweeps sweeps,
            Tallies counts) {
        AtomicReference<Fates> kept = new AtomicReference<>();
        try (Batch batch =
                reader.read(
                        plans,
                        open,
                        reader.wholeProgress(),
                        read -> kept.set(keptRows(read, reader, plans, sweeps, open)))) {
            PipelineTable table = batch.columns().table();
            Merge.Builder merge = batch.columns().merge();
            if (period.isBounded() && table.isIncremental()) {
                // The range says nothing of a version that is dated after it.
                merge.replaceOnlyWithin(new Scopes(batch.columns(), plans.get(0)).notAfter());
            }
            long purged = requireNonNull(kept.get()).kept();
            Optional.ofNullable(kept.get().spared())
                    .filter(rows -> purged > 0)
                    .ifPresent(merge::spare);
            long rows =
                    batch.rows()
                            .differences(
                                    merge.build(),
                                    covered(batch, plans),
                                    difference -> {
                                        counts.add(difference);
                                        receiver.accept(
                                                new Mismatch(
                                                        table.name(),
                                                        Tallies.kindOf(difference),
                                                        difference.key(),
                                                        difference.columns()));
                                    });
            for (Batch.Read read : batch.reads()) {
                for (BadRow row : read.status().badRows) {
                    counts.add(SET_ASIDE);
                    receiver.accept(mismatchOf(table, row));
                }
            }
            return new Compared(rows, batch.rows().superseded(), purged);
        }
    }

    /**
     * Looks for absent rows as a sweep does, so that one that is edited meanwhile doesn't pass for
     * an extra one.
     */
    private Fates keptRows(
            Batch batch,
            ReportReader reader,
            List<UpdatePlan> plans,
            Sweeps sweeps,
            OpenTable open) {
        PipelineTable table = batch.columns().table();
        Shape shape = batch.columns().report().shape;
        if (!table.isIncremental()
                || (period.isBounded() && shape.kind() == Shape.Kind.BY_HIDDEN_CURSOR)) {
            return Fates.NOTHING_ABSENT;
        }
        Purges purges = new Purges(table, RunSettings.comparison(), sweeps);
        AbsentRows absent =
                new AbsentRows(
                        batch,
                        reader,
                        new StoredDays(shape, plans.get(0), sweeps),
                        purges,
                        batch.columns().merge().build(),
                        covered(batch, plans));
        absent.searchTheFuture();
        Fates fates = purges.mayKeep() ? absent.judge(Days.NONE, open) : Fates.NOTHING_ABSENT;
        return fates.question().isEmpty() ? fates : Fates.NOTHING_ABSENT;
    }

    private Scope covered(Batch batch, List<UpdatePlan> plans) {
        if (batch.columns().table().shape() != Shape.Kind.BY_COLUMN) {
            return new Scopes(batch.columns(), plans.get(0)).covered();
        }
        Scope ranges = Scopes.covered(batch.columns(), plans);
        return period.isBounded() ? ranges : ranges.withNulls();
    }

    /** The given range, or else all that was ever loaded and all that the file asks for. */
    private List<UpdatePlan> plans(
            PipelineTable table, ReportTable report, StoredState stored, Sweeps sweeps) {
        Instant now = period.now(host.clock(), report.shape.zone);
        Progress progress =
                table.isIncremental()
                        ? Planner.withStartOfFile(report, stored.progress(report), now)
                        : stored.progress(report);
        UpdatePlan plan =
                period.isBounded()
                        ? period.plan(UpdatePlan.Kind.BACKFILL, report, progress, now)
                        : report.shape.sweep(progress, now, null);
        if (plan.isEmpty()) {
            throw ExplainedException.wrongInput(
                    "There is nothing to compare, since the range starts after its end.");
        }
        Consumer<String> warnings = warning -> host.listener().warning(table.name(), warning);
        UpdatePlan whole =
                plan.withPartitions(
                        Partitions.of(table, report.shape, now, false, warnings)
                                .orElseThrow()
                                .chosen(period.partitions()));
        if (period.isBounded() || table.shape() != Shape.Kind.BY_COLUMN) {
            return List.of(whole);
        }
        StoredDays days = new StoredDays(report.shape, whole, sweeps);
        return Stream.concat(
                        days.reads(days.loaded().minus(days.of(whole))).stream(), Stream.of(whole))
                .toList();
    }

    private static Mismatch mismatchOf(PipelineTable table, BadRow row) {
        List<String> key =
                Stream.ofNullable(row.key).flatMap(List::stream).map(String::valueOf).toList();
        return new Mismatch(table.name(), SET_ASIDE, key, List.of(row.column));
    }

    private static String sentence(
            PipelineTable table, Tallies counts, String compared, Set<String> skipped) {
        if (!counts.isEmpty()) {

            return " differs from the report (%s): %s. %s"
                    .formatted(
                            compared,
                            counts,
                            counts.kinds().equals(Set.of(SET_ASIDE))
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
            case PARTITIONED -> "A run with --sweep or --partition mends that.";
            case BY_COLUMN, BY_HIDDEN_CURSOR ->
                    "The sweeps of regular runs mend that in turn, and a run with --sweep at once. Rows that Workday may have purged stay until deletes.purged says otherwise.";
        };
    }
}
