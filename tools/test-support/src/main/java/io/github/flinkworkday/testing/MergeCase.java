package io.github.flinkworkday.testing;

import javax.annotation.Nullable;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Which version wins, and when the guard stops a delete. The streaming operator and the SQL of a
 * commit both decide that, so both are tested with these cases. A row is its key, its day in March
 * 2026 and a number; the day is the cursor, and the read covers all days.
 *
 * @param result null if the guard must stop the update
 */
public record MergeCase(
        String name,
        List<String> stored,
        List<String> read,
        boolean sweep,
        double maxShare,
        @Nullable List<String> result) {
    public static List<MergeCase> all() {
        return List.of(
                update("a later date wins", "a 1 1", "a 2 2", "a 2 2"),
                update("on one date the later read wins", "a 1 1", "a 1 2", "a 1 2"),
                update("an earlier date is a correction", "a 5 1", "a 2 2", "a 2 2"),
                update("of two in one read the later date wins", "a 5 1", "a 7 2,a 6 3", "a 7 2"),
                update(
                        "a stored version that is read again beats an earlier one",
                        "a 5 1",
                        "a 2 2,a 5 1",
                        "a 5 1"),
                update("an increment deletes nothing", "a 1 1", "b 1 1", "a 1 1,b 1 1"),
                sweep("ten may go, whatever their share", 11, 1, 0.5, true),
                sweep("eleven may not", 12, 1, 0.5, false),
                sweep("exactly the share may go", 22, 11, 0.5, true),
                sweep("one more may not", 23, 11, 0.5, false),
                sweep("the last row may not go", 1, 0, 0.99, false),
                sweep("a share of 1 allows anything", 30, 0, 1, true),
                new MergeCase(
                        "new keys excuse no delete", keys(2), List.of("new 1 1"), true, 0.5, null));
    }

    @Override
    public String toString() {
        return name;
    }

    private static MergeCase update(String name, String stored, String read, String result) {
        return new MergeCase(
                name,
                List.of(stored.split(",")),
                List.of(read.split(",")),
                false,
                0.5,
                List.of(result.split(",")));
    }

    private static MergeCase sweep(
            String name, int stored, int left, double maxShare, boolean allowed) {
        return new MergeCase(
                name, keys(stored), keys(left), true, maxShare, allowed ? keys(left) : null);
    }

    private static List<String> keys(int count) {
        return IntStream.range(0, count).mapToObj(n -> "k" + n + " 1 1").toList();
    }
}
