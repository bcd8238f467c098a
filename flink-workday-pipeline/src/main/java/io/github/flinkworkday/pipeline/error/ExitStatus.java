package io.github.flinkworkday.pipeline.error;

import org.apache.flink.annotation.Internal;

import java.util.List;

/** What the process tells its caller. The numbers are fixed: schedulers act on them. */
@Internal
public enum ExitStatus {
    DONE(0),
    NEEDS_A_PERSON(1),
    WRONG_INPUT(2),
    DIFFERENCES(3),
    TRY_AGAIN(75),
    INTERRUPTED(130);

    /** Most pressing first: trying again would not mend what a person has to. */
    private static final List<ExitStatus> URGENCY =
            List.of(INTERRUPTED, WRONG_INPUT, NEEDS_A_PERSON, TRY_AGAIN, DIFFERENCES, DONE);

    private final int code;

    ExitStatus(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    /** The status of a command whose parts ended with this status and with the other. */
    public ExitStatus and(ExitStatus other) {
        return URGENCY.indexOf(this) <= URGENCY.indexOf(other) ? this : other;
    }
}
