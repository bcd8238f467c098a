package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.batch.PlannedUpdate;
import io.github.flinkworkday.connector.driver.UpdateStatus;
import io.github.flinkworkday.pipeline.JobRunner;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** The Flink job that reads one update. */
@Internal
public final class ReadJob {
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

    private final StreamExecutionEnvironment env;
    private final JobRunner flink;
    private final String name;

    public ReadJob(JobRunner flink, String name) {
        this.flink = flink;
        Configuration settings =
                flink.configuration()
                        .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)
                        // The connector retries its requests; a restart would write rows a second
                        // time.
                        .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                        .set(PipelineOptions.OBJECT_REUSE, true);
        this.env = new StreamExecutionEnvironment(settings, ReadJob.class.getClassLoader());
        this.name = name;
    }

    public StreamExecutionEnvironment env() {
        return env;
    }

    /** Runs the job to its end, and tells the listener now and then how far it is. */
    UpdateStatus run(Consumer<Optional<UpdateStatus>> listener) {
        JobClient job = null;
        try {
            job = env.executeAsync(name);
            CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
            while (!ends(result)) {
                listener.accept(
                        PlannedUpdate.status(
                                job.getAccumulators().exceptionally(notYet -> Map.of()).get()));
            }
            return PlannedUpdate.status(result.get().getAllAccumulatorResults())
                    .filter(status -> status.complete)
                    .orElseThrow(
                            () ->
                                    ExplainedException.needsAPerson(
                                            "The Flink job ended before it had read the whole update. Nothing was changed."));
        } catch (Exception e) {
            if (job != null) {
                flink.cancel(job);
            }
            throw Failures.explain(e);
        }
    }

    private static boolean ends(Future<?> result) throws InterruptedException, ExecutionException {
        try {
            result.get(BETWEEN_LOOKS.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (TimeoutException stillRunning) {
            return false;
        }
    }
}
