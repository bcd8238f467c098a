package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.plan.StoredDays;
import io.github.flinkworkday.pipeline.read.Batch;
import io.github.flinkworkday.pipeline.state.StoredState;

import java.time.Instant;
import java.time.LocalDate;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongPredicate;

/**
 * The stored rows that some reads lack, counted by day. Without a key, an edit looks like a delete
 * and an insert, so these are each day's net loss.
 */
record Absent(NavigableMap<Long, Long> byDay, long undated) {
    static Absent in(Batch batch, Merge merge, Scope covered, StoredDays days) {
        NavigableMap<Long, Long> byDay = new TreeMap<>();
        LongAdder undated = new LongAdder();
        String column = days.shape().cursorColumn().map(batch.columns().names()::of).orElse(null);
        batch.rows()
                .countAbsent(
                        merge,
                        covered,
                        column,
                        (value, rows) -> {
                            if (value instanceof LocalDate || value instanceof Instant) {
                                byDay.merge(
                                        days.dayOf(StoredState.pointOf(value, days.shape().zone)),
                                        rows,
                                        Long::sum);
                            } else {
                                undated.add(rows);
                            }
                        });
        byDay.values().removeIf(rows -> rows <= 0);
        return new Absent(byDay, Math.max(0, undated.sum()));
    }

    Days days(LongPredicate chosen) {
        return Days.of(byDay.keySet().stream().filter(chosen::test).toList());
    }

    long rowsOn(Days days) {
        return byDay.entrySet().stream()
                .filter(day -> days.contains(day.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
