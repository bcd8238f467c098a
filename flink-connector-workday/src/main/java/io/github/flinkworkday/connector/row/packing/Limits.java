package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.Remedy;
import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.annotation.Internal;

/** Bounds on a report's shape, each well above what Workday can send. */
@Internal
public final class Limits {
    public static final int FIELD_LENGTH = 8 << 20;
    public static final int NAME_LENGTH = 4096;
    public static final int DEPTH = 64;
    public static final int FIELDS = 10_000;

    private Limits() {}

    public static WorkdayException exceeded() {
        return Errors.data(
                        "The response is past a limit: %d characters in a value, %d in a name, %d levels of nesting, or %d different fields. Workday sends no such report.",
                        FIELD_LENGTH, NAME_LENGTH, DEPTH, FIELDS)
                .withRemedy(Remedy.CHECK_URL);
    }
}
