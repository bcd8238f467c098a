package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import org.slf4j.LoggerFactory;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps credentials that Workday has refused from being sent again, which would lock the account.
 */
@Internal
public final class Accounts {
    private final Map<Object, String> refusedFor = new HashMap<>();

    public boolean isRefused(PipelineTable table) {
        return refusedFor.containsKey(table.options().account());
    }

    /** Does one report's work. A failure is returned, since it must not stop the other reports. */
    public Optional<ExplainedException> attempt(PipelineTable table, Runnable work) {
        if (isRefused(table)) {
            return Optional.of(
                    ExplainedException.needsAPerson(
                            "Not tried, since Workday refused the same credentials for "
                                    + refusedFor.get(table.options().account())
                                    + "."));
        }
        try {
            work.run();
            return Optional.empty();
        } catch (RuntimeException e) {
            if (Failures.find(e, WorkdayException.class)
                    .filter(cause -> cause.getKind() == WorkdayException.Kind.SIGN_IN)
                    .isPresent()) {
                refusedFor.put(table.options().account(), table.name());
            }
            LoggerFactory.getLogger(Accounts.class).debug("{} failed.", table.name(), e);
            return Optional.of(Remedies.explain(e, table.name()));
        }
    }
}
