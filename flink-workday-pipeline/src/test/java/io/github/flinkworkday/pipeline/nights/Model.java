package io.github.flinkworkday.pipeline.nights;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * What a table may hold, given all that its report has shown night by night. It knows what the
 * manual promises, and nothing of how sweeps work.
 */
final class Model {
    /**
     * @param away the rows of {@code _removed}, and a history's ended versions
     */
    record Stored(List<Line> live, List<Line> away) {}

    private record Edit(LocalDate night, LocalDate lastDay) {}

    private static final int DAYS_A_SNAPSHOT_KEEPS = 35;

    private final Kind kind;
    private final Map<Line, LocalDate> lastShown = new HashMap<>();
    private final Map<Line, LocalDate> shownSince = new HashMap<>();
    private final Map<Line, LocalDate> lastLive = new HashMap<>();
    private final Map<Line, LocalDate> lastRejected = new HashMap<>();
    private final Set<Line> purged = new HashSet<>();
    private final Set<String> erased = new HashSet<>();
    private final List<Edit> edits = new ArrayList<>();
    private Stored stored = new Stored(List.of(), List.of());
    private LocalDate mayBePurgedUntil = LocalDate.MIN;
    private LocalDate night;

    Model(Kind kind) {
        this.kind = kind;
    }

    /** Begins a night with the rows that the file asks for, and those that its filter rejects. */
    void shows(LocalDate tonight, Collection<Line> lines, Collection<Line> rejected) {
        night = tonight;
        Set<Line> wanted = new HashSet<>(lines);
        wanted.removeIf(this::isErased);
        shownSince.keySet().retainAll(wanted);
        for (Line line : wanted) {
            shownSince.putIfAbsent(line, night);
            lastShown.put(line, night);
        }
        rejected.forEach(line -> lastRejected.put(identity(line), night));
        wanted.stream()
                .map(Line::day)
                .min(Comparator.naturalOrder())
                .filter(oldest -> kind.isDated() && oldest.isAfter(mayBePurgedUntil))
                .ifPresent(oldest -> mayBePurgedUntil = oldest);
    }

    /** Workday purges all before a day. The table is to keep what it has of them. */
    void purgesBefore(LocalDate day) {
        stored.live().stream()
                .filter(line -> kind.isDated() && line.day().isBefore(day))
                .filter(
                        line ->
                                shownSince.containsKey(line)
                                        && line.amount() != Line.FILTERED_AMOUNT)
                .forEach(purged::add);
    }

    /** An edit of the file makes the next run that succeeds read all up to a day. */
    void editReaches(LocalDate tonight, LocalDate lastDay) {
        edits.add(new Edit(tonight, lastDay));
    }

    /** No run need have seen that edit. */
    void undoesLastEdit() {
        edits.remove(edits.size() - 1);
    }

    void erases(String person) {
        erased.add(person);
        purged.removeIf(this::isErased);
        lastLive.keySet().removeIf(this::isErased);
    }

    /** What is wrong with the table after any run, also one that was killed. */
    List<String> lostOrRevived(Stored now) {
        stored = now;
        now.live().forEach(line -> lastLive.put(identity(line), night));
        List<Line> all = Stream.concat(now.live().stream(), now.away().stream()).toList();
        Set<Line> gone = new HashSet<>(lastLive.keySet());
        all.forEach(line -> gone.remove(identity(line)));
        lastLive.keySet().removeIf(identity -> gone.contains(identity) && mayGo(identity));
        gone.retainAll(lastLive.keySet());

        List<String> faults = new ArrayList<>();
        gone.forEach(line -> faults.add(line + " is lost"));
        all.stream().filter(this::isErased).forEach(line -> faults.add(line + " was erased"));
        purged.stream()
                .filter(line -> !now.live().contains(line))
                .forEach(line -> faults.add(line + " was purged, and is to stay"));
        return faults;
    }

    /** The rows that are wrong for longer than their day allows, after a run that succeeded. */
    List<String> late() {
        List<String> late = new ArrayList<>();
        for (Line line : stored.live()) {
            LocalDate shown = lastShown.getOrDefault(line, LocalDate.MIN);
            if (line.day().isAfter(mayBePurgedUntil) && shown.isBefore(rightAsOf(line.day()))) {
                late.add(line + " is stored, and was last shown on " + shown);
            }
        }
        shownSince.forEach(
                (line, since) -> {
                    if (!since.isAfter(rightAsOf(line.day()))
                            && Collections.frequency(stored.live(), line) != 1) {
                        late.add(line + " is not stored once, and has been shown since " + since);
                    }
                });
        return late;
    }

    /** The rows of a day must be as the report had them on this night, or on a later one. */
    private LocalDate rightAsOf(LocalDate day) {
        LocalDate bySchedule = night.minusDays(kind.bound(ChronoUnit.DAYS.between(day, night)));
        return edits.stream()
                .filter(edit -> !day.isAfter(edit.lastDay()))
                .map(Edit::night)
                .reduce(bySchedule, BinaryOperator.maxBy(Comparator.naturalOrder()));
    }

    private boolean mayGo(Line identity) {
        LocalDate live = lastLive.get(identity);
        boolean wasFiltered = !lastRejected.getOrDefault(identity, LocalDate.MIN).isBefore(live);
        boolean hasExpired =
                kind == Kind.SNAPSHOT && live.isBefore(night.minusDays(DAYS_A_SNAPSHOT_KEEPS));
        return wasFiltered || hasExpired;
    }

    /** The same for a row and one that supersedes it. */
    private Line identity(Line line) {
        return kind == Kind.KEYLESS ? line.withoutMemo() : new Line(line.number(), null, 0, null);
    }

    private boolean isErased(Line line) {
        return erased.contains(line.person());
    }
}
