package io.github.flinkworkday.connector.update;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The windows of an update that wait or are being read. No step looks at all of them, as they may
 * be very many.
 */
final class UnreadWindows {
    private final Deque<Window> waiting = new ArrayDeque<>();
    private final Set<Window> reading = new LinkedHashSet<>();
    private final NavigableMap<Long, Integer> countByFirstUnit = new TreeMap<>();
    private int probes;

    void addFirst(Window window) {
        waiting.addFirst(window);
        count(window, 1);
    }

    void addLast(Window window) {
        waiting.addLast(window);
        count(window, 1);
    }

    Window take() {
        Window window = waiting.removeFirst();
        reading.add(window);
        return window;
    }

    /** Forgets a window that was taken. Returns false if it is not being read. */
    boolean remove(Window window) {
        boolean removed = reading.remove(window);
        if (removed) {
            count(window, -1);
        }
        return removed;
    }

    int waiting() {
        return waiting.size();
    }

    int reading() {
        return reading.size();
    }

    boolean hasProbe() {
        return probes > 0;
    }

    /** The greatest long if there is no window. */
    long firstUnit() {
        return countByFirstUnit.isEmpty() ? Long.MAX_VALUE : countByFirstUnit.firstKey();
    }

    List<Window> toList() {
        List<Window> all = new ArrayList<>(reading);
        all.addAll(waiting);
        return all;
    }

    private void count(Window window, int change) {
        countByFirstUnit.merge(
                window.units.first,
                change,
                (before, added) -> before + added == 0 ? null : before + added);
        probes += window.purpose.isProbe() ? change : 0;
    }
}
