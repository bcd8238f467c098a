package io.github.flinkworkday.pipeline.absent;

import io.github.flinkworkday.connector.update.Days;
import io.github.flinkworkday.incremental.destination.Scope;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * What becomes of the stored rows that some reads lack.
 *
 * @param removed how many go
 * @param kept how many stay, as purged
 * @param keptUntil the last day of those that stay for good, if this read has found any
 * @param undecided the days that must be read again before their rows can go
 * @param question what a person must answer first
 */
@Internal
public record Fates(
        @Nullable Scope spared,
        long removed,
        long kept,
        OptionalLong keptUntil,
        Days undecided,
        Optional<String> question) {
    public static final Fates NOTHING_ABSENT = postponing(Days.NONE);

    public static Fates postponing(Days days) {
        return new Fates(null, 0, 0, OptionalLong.empty(), days, Optional.empty());
    }
}
