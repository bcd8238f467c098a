package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.state.Attempt;
import io.github.flinkworkday.pipeline.state.Fault;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.temporal.ChronoUnit;

/**
 * Why a table is failed or unknown, or stale for its sweeps.
 *
 * @param summary has no key and no value, and so may leave the machine
 * @param message for the terminal
 */
@Internal
public record Trouble(
        String summary, String message, @Nullable Fault fault, @Nullable String runId) {
    static final Trouble UNRECORDED =
            saying(
                    "The history of runs lacks the table's last load, so it may lack a failure too. The next run that can write the history mends this.",
                    null,
                    null);

    static final Trouble UNSWEPT =
            saying(
                    "Its sweeps are overdue, so its older rows may differ from the report. The next run makes up for them.",
                    null,
                    null);

    static Trouble of(Attempt failed) {
        Fault fault = failed.fault();
        String what =
                fault == null || fault.kind().equals("interrupted")
                        ? "The run did not finish: it was stopped or killed after %s. Table and mark are as of the last commit."
                                .formatted(failed.startedAt().truncatedTo(ChronoUnit.SECONDS))
                        : fault.sentence();
        return saying(
                "%s (See the output of run %s.)".formatted(what, failed.runId()),
                fault,
                failed.runId());
    }

    /** Of a destination that could not be asked just now. */
    static Trouble of(ExplainedException failure) {
        Fault fault = Fault.of(failure);
        return new Trouble(
                "Its state could not be read. " + fault.sentence(),
                failure.getMessage(),
                fault,
                null);
    }

    private static Trouble saying(String text, @Nullable Fault fault, @Nullable String runId) {
        return new Trouble(text, text, fault, runId);
    }
}
