package io.github.flinkworkday.simulator;

import java.time.LocalDate;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Rows with a history: for each key, what it is from each date on, or that it is gone. */
final class EffectiveRows {
    private final Map<List<Object>, NavigableMap<LocalDate, Optional<ReportRow>>> histories =
            new LinkedHashMap<>();

    private boolean everHadRows;

    /** The row holds until the next date in its key's history. */
    void begin(List<Object> key, LocalDate effective, ReportRow row) {
        everHadRows = true;
        histories.computeIfAbsent(key, absent -> new TreeMap<>()).put(effective, Optional.of(row));
    }

    /** The change holds until the row ends, or a later change sets the same field. */
    void change(
            List<Object> key, LocalDate effective, String column, UnaryOperator<ReportRow> change) {
        NavigableMap<LocalDate, Optional<ReportRow>> later = from(key, effective);
        Object replaced = later.firstEntry().getValue().orElseThrow().get(column);
        for (Map.Entry<LocalDate, Optional<ReportRow>> version : later.entrySet()) {
            if (version.getValue()
                    .filter(row -> Objects.equals(row.get(column), replaced))
                    .isEmpty()) {
                return;
            }
            version.setValue(version.getValue().map(change));
        }
    }

    /** Changes that were to come go with the row. A later return stays. */
    void end(List<Object> key, LocalDate effective) {
        for (Map.Entry<LocalDate, Optional<ReportRow>> version : from(key, effective).entrySet()) {
            if (version.setValue(Optional.empty()).isEmpty()) {
                return;
            }
        }
    }

    Stream<ReportRow> on(LocalDate day) {
        return histories.values().stream().flatMap(history -> on(history, day).stream());
    }

    void replaceAll(UnaryOperator<ReportRow> change) {
        histories.values().forEach(history -> history.replaceAll((day, row) -> row.map(change)));
    }

    /** Forgets the whole history of each key of which any version is picked. */
    void purge(Predicate<ReportRow> which) {
        histories
                .values()
                .removeIf(
                        history ->
                                history.values().stream()
                                        .flatMap(Optional::stream)
                                        .anyMatch(which));
    }

    boolean everHadRows() {
        return everHadRows;
    }

    EffectiveRows copy() {
        EffectiveRows copy = new EffectiveRows();
        histories.forEach((key, history) -> copy.histories.put(key, new TreeMap<>(history)));
        return copy;
    }

    void clear() {
        histories.clear();
    }

    /** The versions from a day on, of which the first begins on that very day. */
    private NavigableMap<LocalDate, Optional<ReportRow>> from(List<Object> key, LocalDate day) {
        NavigableMap<LocalDate, Optional<ReportRow>> history =
                histories.getOrDefault(key, Collections.emptyNavigableMap());
        ReportRow row =
                on(history, day)
                        .orElseThrow(
                                () ->
                                        new IllegalArgumentException(
                                                "No row with the key %s is in effect on %s. Hire it first."
                                                        .formatted(key, day)));
        history.put(day, Optional.of(row));
        return history.tailMap(day, true);
    }

    private static Optional<ReportRow> on(
            NavigableMap<LocalDate, Optional<ReportRow>> history, LocalDate day) {
        return Optional.ofNullable(history.floorEntry(day)).flatMap(Map.Entry::getValue);
    }
}
