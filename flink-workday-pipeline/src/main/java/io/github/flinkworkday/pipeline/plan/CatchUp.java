package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Range;
import io.github.flinkworkday.connector.update.ReadRules;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Reject;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

import static java.util.Objects.requireNonNull;

/**
 * The backfills that an increment needs beside itself: of new split values, and of rows that were
 * set aside.
 */
@Internal
public record CatchUp(Prepared update) {
    /**
     * The history of split values that are new since the last commit. It must be committed first.
     */
    public Optional<UpdatePlan> ofNewValues() {
        UpdatePlan plan = update.plan();
        ReportTable report = update.columns().table();
        List<List<String>> fresh =
                plan.partitions.stream().filter(value -> !update.coverage().has(value)).toList();
        if (!applies()
                || !update.tracksSplitValues()
                || update.coverage().loaded().isEmpty()
                || fresh.isEmpty()) {
            return Optional.empty();
        }
        Cursor cursor = requireNonNull(report.rules.cursor);
        Range before =
                new Range(
                        cursor.sweepRange(plan.before, plan.began, null).first,
                        cursor.timeline.values(plan.units).first - 1);
        // Without a key the range is replaced, so it needs the rows of all values.
        return Optional.of(before)
                .filter(range -> !range.isEmpty())
                .map(
                        range ->
                                backfill(range, plan.before)
                                        .withPartitions(
                                                report.layout.key.isEmpty()
                                                        ? plan.partitions
                                                        : fresh));
    }

    /**
     * The ranges that hold rows which are still set aside, and which the increment has not just
     * read.
     */
    public List<UpdatePlan> ofRejects(Coverage coverage, Progress reached) {
        ReadRules rules = update.columns().table().rules;
        Range read = update.plan().covered(rules);
        List<Range> ranges = new ArrayList<>();
        coverage.rejects().stream()
                .filter(row -> applies())
                .flatMap(row -> row.range(rules.cursor).stream())
                .filter(range -> !read.intersect(range).equals(range))
                .sorted(Comparator.comparing(range -> range.first))
                .forEach(
                        range -> {
                            boolean touchesLast =
                                    !ranges.isEmpty()
                                            && range.first
                                                    <= ranges.get(ranges.size() - 1).last + 1;
                            ranges.add(
                                    touchesLast
                                            ? ranges.remove(ranges.size() - 1).span(range)
                                            : range);
                        });
        return ranges.stream()
                .map(range -> backfill(range, reached).withPartitions(update.plan().partitions))
                .toList();
    }

    /**
     * A read of everything, for rows that have left the place where they were set aside. Without a
     * key it would also delete old rows, so that is left to a sweep.
     */
    public Optional<UpdatePlan> ofMissingRejects(Collection<Reject> missing, Progress reached) {
        ReportTable report = update.columns().table();
        if (missing.isEmpty() || !applies() || report.layout.key.isEmpty()) {
            return Optional.empty();
        }
        Range range =
                missing.stream()
                        .flatMap(row -> row.range(report.rules.cursor).stream())
                        .reduce(update.wholeRange(), Range::span);
        return Optional.of(backfill(range, reached).withPartitions(update.plan().partitions));
    }

    private boolean applies() {
        return update.plan().kind == UpdatePlan.Kind.INCREMENT
                && !update.plan().units.isEmpty()
                && !update.settings().fullRefresh();
    }

    private UpdatePlan backfill(Range values, Progress progress) {
        return UpdatePlan.over(
                update.columns().table().rules,
                UpdatePlan.Kind.BACKFILL,
                progress,
                update.plan().began,
                values);
    }
}
