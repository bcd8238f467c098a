package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rows that a report holds, by key, and if asked also as they were before each edit. */
final class StoredRows {
    private final Map<List<Object>, List<ReportRow>> byKey;
    private final EffectiveRows effective;

    /** For each second with edits, named by its end, the rows before the first of them. */
    private final NavigableMap<Instant, StoredRows> beforeEdits = new TreeMap<>();

    @Nullable private Clock entryClock;

    StoredRows() {
        this(new LinkedHashMap<>(), new EffectiveRows());
    }

    private StoredRows(Map<List<Object>, List<ReportRow>> byKey, EffectiveRows effective) {
        this.byKey = byKey;
        this.effective = effective;
    }

    void keepEntryHistory(Clock clock) {
        entryClock = clock;
    }

    boolean keepsEntryHistory() {
        return entryClock != null;
    }

    /** The rows as they had been entered by a whole second. */
    StoredRows enteredBy(Instant moment) {
        Map.Entry<Instant, StoredRows> firstLater = beforeEdits.higherEntry(moment);
        return firstLater == null ? this : firstLater.getValue();
    }

    List<ReportRow> get(List<Object> key) {
        return List.copyOf(byKey.getOrDefault(key, List.of()));
    }

    /** The rows that have no effective date. */
    Stream<ReportRow> undated() {
        return byKey.values().stream().flatMap(List::stream);
    }

    Stream<ReportRow> on(LocalDate day) {
        return Stream.concat(undated(), effective.on(day));
    }

    boolean isEffectiveDated() {
        return effective.everHadRows();
    }

    void add(List<Object> key, ReportRow row) {
        noteEdit();
        byKey.computeIfAbsent(key, absent -> new ArrayList<>(1)).add(row);
    }

    /** Sets all rows of a key, which keeps its place in the order if any are left. */
    void set(List<Object> key, List<ReportRow> rows) {
        noteEdit();
        if (rows.isEmpty()) {
            byKey.remove(key);
        } else {
            byKey.put(key, new ArrayList<>(rows));
        }
    }

    void replaceUndated(List<ReportRow> rows, Function<ReportRow, List<Object>> keyOf) {
        noteEdit();
        byKey.clear();
        for (ReportRow row : rows) {
            byKey.computeIfAbsent(keyOf.apply(row), absent -> new ArrayList<>(1)).add(row);
        }
    }

    EffectiveRows editEffective() {
        noteEdit();
        return effective;
    }

    /** A purge is no edit: it also reaches what was entered before. */
    void purge(Predicate<ReportRow> which) {
        effective.purge(which);
        byKey.values().forEach(rows -> rows.removeIf(which));
        byKey.values().removeIf(List::isEmpty);
        beforeEdits.values().forEach(earlier -> earlier.purge(which));
    }

    private void noteEdit() {
        if (entryClock != null) {
            Instant endOfSecond =
                    entryClock.instant().plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS);
            beforeEdits.computeIfAbsent(endOfSecond, absent -> copy());
        }
    }

    private StoredRows copy() {
        Map<List<Object>, List<ReportRow>> copied = new LinkedHashMap<>(byKey);
        copied.replaceAll((key, rows) -> new ArrayList<>(rows));
        return new StoredRows(copied, effective.copy());
    }
}
