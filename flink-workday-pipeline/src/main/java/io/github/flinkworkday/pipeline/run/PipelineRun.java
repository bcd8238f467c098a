package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.host.Host;
import io.github.flinkworkday.pipeline.read.Accounts;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.RunSettings;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.List;

/** Updates the tables of a pipeline one after the other. One's failure does not stop the rest. */
@Internal
public final class PipelineRun {
    private final Host host;
    private final RunSettings settings;
    private final Accounts accounts = new Accounts();

    public PipelineRun(Host host, RunSettings settings) {
        this.host = host;
        this.settings = settings;
    }

    public List<Outcome> update(List<PipelineTable> tables) {
        List<Outcome> outcomes = new ArrayList<>();
        ExplainedException interruption = null;
        for (PipelineTable table : tables) {
            TableUpdate update = new TableUpdate(table, settings, host);
            if (interruption != null) {
                outcomes.addAll(update.outcomes(Outcome.Result.NOT_TRIED, interruption));
                continue;
            }
            Outcome.Result ifItFails =
                    accounts.isRefused(table) ? Outcome.Result.NOT_TRIED : Outcome.Result.FAILED;
            ExplainedException failure = accounts.attempt(table, update::run).orElse(null);
            if (failure != null && failure.status() == ExitStatus.INTERRUPTED) {
                failure =
                        new ExplainedException(
                                failure.status(),
                                failure.getMessage()
                                        + " Table and mark are as of the last commit, and the next run goes on from there.",
                                failure);
                interruption = failure;
            }
            host.listener().ended(table.name(), failure);
            outcomes.addAll(update.outcomes(ifItFails, failure));
        }
        return outcomes;
    }

    /** Whether another round could load anything. */
    public boolean canGoOn(List<PipelineTable> tables) {
        return !tables.stream().allMatch(accounts::isRefused);
    }
}
