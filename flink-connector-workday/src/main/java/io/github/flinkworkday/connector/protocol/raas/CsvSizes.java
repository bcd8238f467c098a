package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.RequestFailure;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The sizes in which one window came as CSV. CSV has no closing mark, so a response that a server
 * ends early can look whole, and counts only when other reads confirm it. Sizes are compared since
 * rows come in any order.
 */
final class CsvSizes {
    private static final int MOST_READS = 5;

    private final List<Long> sizes = new ArrayList<>();

    void add(long bytes) {
        sizes.add(bytes);
    }

    /**
     * Whether the last read is as long as the one before or, for a report that keeps growing, the
     * longest of three or more.
     *
     * @throws RequestFailure if it is not, and enough reads have been made
     */
    boolean confirmLast() throws RequestFailure {
        int reads = sizes.size();
        long last = sizes.get(reads - 1);
        if ((reads >= 2 && last == sizes.get(reads - 2))
                || (reads >= 3 && last == Collections.max(sizes))) {
            return true;
        }
        if (reads >= MOST_READS) {
            throw new RequestFailure(
                    RequestFailure.Reason.BROKEN,
                    "the CSV came in another size each time, so it may be cut short (format=json shows a cut)");
        }
        return false;
    }
}
