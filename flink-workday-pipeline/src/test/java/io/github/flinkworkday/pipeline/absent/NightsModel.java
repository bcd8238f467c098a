package io.github.flinkworkday.pipeline.absent;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a table may hold, given all that its report has shown night by night. It knows nothing of
 * how sweeps work.
 */
final class NightsModel {
    record Line(String id, LocalDate day, int amount) {}

    private final Map<Line, LocalDate> lastShown = new HashMap<>();
    private final Map<Line, LocalDate> shownSince = new HashMap<>();
    private final Map<Line, LocalDate> lastStored = new HashMap<>();
    private final Set<Line> purged = new HashSet<>();
    private LocalDate mayBePurgedUntil = LocalDate.MIN;

    /** Notes what the report shows tonight, as far as the file asks for it. */
    void shows(LocalDate night, Set<Line> lines) {
        shownSince.keySet().retainAll(lines);
        for (Line line : lines) {
            shownSince.putIfAbsent(line, night);
            lastShown.put(line, night);
        }
        lines.stream()
                .map(Line::day)
                .min(Comparator.naturalOrder())
                .filter(mayBePurgedUntil::isBefore)
                .ifPresent(oldest -> mayBePurgedUntil = oldest);
    }

    void purges(Collection<Line> lines, Collection<Line> stored) {
        lines.stream().filter(stored::contains).forEach(purged::add);
    }

    /**
     * The rows that are wrong for longer than their day allows.
     *
     * @param bound gives the days by which a day's rows may lag
     */
    List<String> lateRows(LocalDate night, List<Line> table, ToIntFunction<LocalDate> bound) {
        List<String> late = new ArrayList<>();
        for (Line line : table) {
            LocalDate shown = lastShown.getOrDefault(line, LocalDate.MIN);
            if (line.day().isAfter(mayBePurgedUntil)
                    && shown.isBefore(night.minusDays(bound.applyAsInt(line.day())))) {
                late.add(line + " is stored, and was last shown on " + shown);
            }
        }
        shownSince.forEach(
                (line, since) -> {
                    if (!since.isAfter(night.minusDays(bound.applyAsInt(line.day())))
                            && Collections.frequency(table, line) != 1) {
                        late.add(line + " is not stored once, and has been shown since " + since);
                    }
                });
        return late;
    }

    /**
     * The rows that were stored once, and are now nowhere.
     *
     * @param identity is the same for a row and one that supersedes it
     * @param mayGo says of a row, and the night that it was last stored, whether it was filtered or
     *     has expired
     */
    List<Line> lostRows(
            LocalDate night,
            List<Line> table,
            List<Line> removed,
            Function<Line, Object> identity,
            BiPredicate<Line, LocalDate> mayGo) {
        table.forEach(line -> lastStored.put(line, night));
        Set<Object> kept =
                Stream.concat(table.stream(), removed.stream())
                        .map(identity)
                        .collect(Collectors.toSet());
        Map<Object, LocalDate> lastOfEach = new HashMap<>();
        lastStored.forEach(
                (line, stored) ->
                        lastOfEach.merge(
                                identity.apply(line),
                                stored,
                                BinaryOperator.maxBy(Comparator.naturalOrder())));
        return lastStored.keySet().stream()
                .filter(line -> !kept.contains(identity.apply(line)))
                .filter(line -> !mayGo.test(line, lastOfEach.get(identity.apply(line))))
                .toList();
    }

    Set<Line> purged() {
        return purged;
    }
}
