package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.plan.PreparedUpdate;
import io.github.flinkworkday.pipeline.read.Batch;
import io.github.flinkworkday.pipeline.state.Coverage;
import io.github.flinkworkday.pipeline.state.Reject;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Follows the rows that are set aside through the reads of one update. Such a row may have been
 * mended and given another date, so it stays listed until its key arrives, or a read of the whole
 * report lacks it.
 */
final class RejectTracker {
    private final PreparedUpdate update;

    /** Those that were no longer where they had been seen, and have not turned up elsewhere. */
    private final Set<Reject> missing = new HashSet<>();

    /** The keys of listed rows that a read has shown, mended or not. */
    private final Set<String> keysSeen = new HashSet<>();

    private boolean needsSweep;

    RejectTracker(PreparedUpdate update) {
        this.update = update;
    }

    /** Whether the last batch has shown that a listed row left its partition. */
    boolean needsSweep() {
        return needsSweep;
    }

    Set<Reject> missing() {
        return missing;
    }

    /**
     * The list as it is once this batch is committed.
     *
     * @param completed the plan that this batch completes, if it is a last one
     */
    Coverage after(Coverage before, Batch batch, @Nullable UpdatePlan completed) {
        Shape shape = batch.columns().report().shape;
        List<BadRow> badRows = new ArrayList<>();
        List<Reject> found = new ArrayList<>();
        for (Batch.Read read : batch.reads()) {
            // Reads may overlap, and each shows the rows without a date.
            Set<Object> seenBefore =
                    found.stream().map(Reject::identity).collect(Collectors.toSet());
            badRows.addAll(read.status().badRows);
            read.status().badRows.stream()
                    .map(row -> Reject.of(row, read.plan(), shape))
                    .filter(
                            row ->
                                    !seenBefore.contains(row.identity())
                                            || (row.key().isEmpty() && row.first() != null))
                    .forEach(found::add);
            missing.addAll(lookedFor(before.rejects(), read.plan(), shape));
        }
        found.stream().map(Reject::key).filter(key -> !key.isEmpty()).forEach(keysSeen::add);

        boolean sawAll = !missing.isEmpty() && completed != null && update.readsAll(completed);
        if (!sawAll) {
            noteMended(before.rejects(), batch);
        }
        Set<Object> stillBad = found.stream().map(Reject::identity).collect(Collectors.toSet());
        Set<Reject> accountedFor =
                missing.stream()
                        .filter(
                                row ->
                                        sawAll
                                                || keysSeen.contains(row.key())
                                                || stillBad.contains(row.identity()))
                        .collect(Collectors.toCollection(HashSet::new));
        missing.removeAll(accountedFor);
        if (!update.table().isIncremental()) {
            // Only a sweep may read the other partitions, since it knows whether they follow the
            // report.
            needsSweep = !missing.isEmpty() && !update.leavesNothingToSweep();
            accountedFor.addAll(missing);
            missing.clear();
        }

        Coverage after = before.having(accountedFor::contains, found);
        int most = update.table().options().mostBadRows();
        if (!badRows.isEmpty() && after.setAside().size() > most) {
            throw ExplainedException.needsAPerson(
                    "More than %s would be set aside; %s. %s"
                            .formatted(
                                    Wording.count(most, "row"),
                                    badRows.get(badRows.size() - 1),
                                    Remedies.MEND_BAD_ROWS));
        }
        return after;
    }

    /** The rows that this slice would show if they were as they had been. */
    private List<Reject> lookedFor(List<Reject> rejects, UpdatePlan slice, Shape shape) {
        Set<List<String>> unread = new HashSet<>(rejects.isEmpty() ? List.of() : update.listed());
        slice.partitions.forEach(unread::remove);

        return rejects.stream()
                .filter(row -> !unread.contains(row.partition()))
                .filter(row -> shape.covers(slice, row))
                .toList();
    }

    private void noteMended(List<Reject> rejects, Batch batch) {
        Merge merge = batch.columns().merge().build();
        for (Reject row : rejects) {
            if (!merge.key().isEmpty()
                    && row.keyValues().size() == merge.key().size()
                    && !keysSeen.contains(row.key())
                    && batch.rows().hasKey(merge, row.keyValues())) {
                keysSeen.add(row.key());
            }
        }
    }
}
