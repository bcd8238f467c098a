package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Duration;
import java.time.Instant;

/**
 * How far back a table's versions stay readable.
 *
 * @param asked overrides the table's own retention
 * @param now by the real clock, by which the store dates its files
 */
@Internal
public record Retention(@Nullable Duration asked, Instant now) {
    /** Of a table whose properties name none. */
    public static final Duration USUAL = Duration.ofDays(7);

    private static final Duration LONGEST_WRITE = Duration.ofDays(2);

    public static Retention ofTheTable() {
        return new Retention(null, Instant.now());
    }

    /** The versions that were current at this time or later are kept. */
    public Instant start(Duration tablesOwn) {
        return now.minus(asked == null ? tablesOwn : asked);
    }

    /** A younger file that no version has may belong to a write that is yet to commit. */
    public boolean isAbandoned(Instant written) {
        return written.isBefore(now.minus(LONGEST_WRITE));
    }
}
