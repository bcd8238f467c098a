package io.github.flinkworkday.cli.flink;

import org.apache.flink.core.execution.JobClient;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The jobs that this process has submitted and that have not ended. */
public final class RunningJobs {
    private static final Logger LOG = LoggerFactory.getLogger(RunningJobs.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Set<JobClient> JOBS = ConcurrentHashMap.newKeySet();

    private RunningJobs() {}

    static JobClient add(JobClient job) {
        JOBS.add(job);
        job.getJobExecutionResult().whenComplete((result, failure) -> JOBS.remove(job));
        return job;
    }

    /** Leaves nothing running on a cluster when the command that awaits it goes away. */
    public static void cancelAll() {
        List.copyOf(JOBS).forEach(RunningJobs::cancel);
    }

    /** Cancels a job and gives it a moment to let go of what it writes to. */
    public static void cancel(JobClient job) {
        try {
            job.cancel()
                    .thenCompose(cancelling -> job.getJobExecutionResult())
                    .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException | IllegalStateException e) {
            // A cancelled job's result is always a failure.
            LOG.debug("Job {} ended: {}", job.getJobID(), e.toString());
        }
    }
}
