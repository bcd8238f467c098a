package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.console.CommandException;
import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.console.ExitStatus;
import io.github.flinkworkday.cli.console.Invocation;
import io.github.flinkworkday.cli.console.OutputFormat;
import io.github.flinkworkday.cli.console.ResultWriter;
import io.github.flinkworkday.cli.flink.FlinkTarget;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Updates the reports of a pipeline one after the other. One's failure does not stop the rest. */
public final class PipelineRun {
    private final Invocation invocation;
    private final FlinkTarget flink;
    private final RunSettings settings;
    private final Accounts accounts = new Accounts();

    public PipelineRun(Invocation invocation, FlinkTarget flink, RunSettings settings) {
        this.invocation = invocation;
        this.flink = flink;
        this.settings = settings;
    }

    /** Runs one round, and prints its closing table. */
    public ExitStatus update(List<Feed> feeds, OutputFormat format) {
        Console console = invocation.console();
        List<Outcome> outcomes = new ArrayList<>();
        ExitStatus status = ExitStatus.DONE;
        for (Feed feed : feeds) {
            ReportUpdate update = new ReportUpdate(feed, settings, flink, invocation);
            if (status == ExitStatus.INTERRUPTED || accounts.isRefused(feed)) {
                update.skip();
            }
            if (status != ExitStatus.INTERRUPTED) {
                Optional<CommandException> failure = accounts.attempt(feed, update::run);
                failure.ifPresent(cause -> console.error(feed.name() + ": " + explain(cause)));
                status = status.and(failure.map(CommandException::status).orElse(ExitStatus.DONE));
            }
            outcomes.addAll(update.outcomes());
        }
        try (ResultWriter table = format.open(console, Outcome.COLUMNS)) {
            outcomes.forEach(outcome -> table.write(outcome.values()));
        }
        return status;
    }

    /** Whether another round could load anything. */
    public boolean canGoOn(List<Feed> feeds) {
        return !feeds.stream().allMatch(accounts::isRefused);
    }

    private static String explain(CommandException failure) {
        return failure.status() == ExitStatus.INTERRUPTED
                ? failure.getMessage()
                        + " Table and mark are as of the last commit, and the next run goes on from there."
                : failure.getMessage();
    }
}
