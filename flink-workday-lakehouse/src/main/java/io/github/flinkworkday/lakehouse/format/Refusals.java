package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.annotation.Internal;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Words for what a table has and commits would not honour. */
@Internal
public final class Refusals {
    private Refusals() {}

    public static void refuseIf(boolean found, TableName table, String feature, String wayOut) {
        if (found) {
            throw invalid(
                    "%s has %s, which flink-workday does not support. Nothing was changed. %s",
                    table, feature, wayOut);
        }
    }
}
