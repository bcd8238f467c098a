package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.Failures;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.incremental.IncrementalLoadException;

import org.slf4j.LoggerFactory;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps credentials that Workday has refused from being sent again, which would lock the account.
 */
public final class Accounts {
    private final Map<Object, String> refusedFor = new HashMap<>();

    public boolean isRefused(Feed feed) {
        return refusedFor.containsKey(feed.account());
    }

    /** Does one report's work. A failure is returned, since it must not stop the other reports. */
    public Optional<CommandException> attempt(Feed feed, Runnable work) {
        if (isRefused(feed)) {
            return Optional.of(
                    CommandException.needsAPerson(
                            "Not tried, since Workday refused the same credentials for "
                                    + refusedFor.get(feed.account())
                                    + "."));
        }
        try {
            work.run();
            return Optional.empty();
        } catch (RuntimeException e) {
            if (Failures.find(e, WorkdayException.class)
                    .filter(cause -> cause.getKind() == WorkdayException.Kind.SIGN_IN)
                    .isPresent()) {
                refusedFor.put(feed.account(), feed.name());
            }
            LoggerFactory.getLogger(Accounts.class).debug("{} failed.", feed.name(), e);
            CommandException failure = Failures.explain(e);
            boolean needsRefresh =
                    Failures.find(e, IncrementalLoadException.class)
                            .filter(
                                    cause ->
                                            cause.getKind()
                                                    == IncrementalLoadException.Kind.SCHEMA_CHANGED)
                            .isPresent();
            return Optional.of(
                    needsRefresh
                            ? new CommandException(
                                    failure.status(),
                                    failure.getMessage() + " " + feed.fullRefreshAdvice(),
                                    e)
                            : failure);
        }
    }
}
