package io.github.flinkworkday.cli.flink;

import org.apache.flink.core.execution.JobClient;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The jobs that this process has submitted and that have not ended. */
public final class RunningJobs {
    private static final Logger LOG = LoggerFactory.getLogger(RunningJobs.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Set<JobClient> JOBS = ConcurrentHashMap.newKeySet();

    /**
     * Jobs whose command ends them with a savepoint, which may take as long as Flink allows a
     * checkpoint by default.
     */
    private static final Set<JobClient> LEFT_TO_CALLER = ConcurrentHashMap.newKeySet();

    private static final Duration SAVEPOINT_PATIENCE = Duration.ofMinutes(10);

    private RunningJobs() {}

    /** Spares a job when all are cancelled. */
    public static void leaveToCaller(JobClient job) {
        LEFT_TO_CALLER.add(job);
        JOBS.remove(job);
        job.getJobExecutionResult().whenComplete((result, failure) -> LEFT_TO_CALLER.remove(job));
    }

    /** Waits until the jobs that are left to their callers have ended. */
    public static void awaitSavepoints() {
        for (JobClient job : LEFT_TO_CALLER) {
            job.getJobExecutionResult()
                    .orTimeout(SAVEPOINT_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .handle((result, failure) -> job)
                    .join();
        }
    }

    static JobClient add(JobClient job) {
        JOBS.add(job);
        job.getJobExecutionResult().whenComplete((result, failure) -> JOBS.remove(job));
        return job;
    }

    /** Leaves nothing running on a cluster when the command that awaits it goes away. */
    public static void cancelAll(Duration patience) {
        List.copyOf(JOBS).stream()
                .map(job -> cancelled(job, patience))
                .toList()
                .forEach(CompletableFuture::join);
    }

    /** Cancels a job and gives it a moment to let go of what it writes to. */
    public static void cancel(JobClient job) {
        cancelled(job, PATIENCE).join();
    }

    private static CompletableFuture<?> cancelled(JobClient job, Duration patience) {
        return CompletableFuture.completedFuture(job)
                .thenCompose(JobClient::cancel)
                .thenCompose(cancelling -> job.getJobExecutionResult())
                .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS)
                // A cancelled job's result is always a failure.
                .handle(
                        (result, failure) -> {
                            LOG.debug("Job {} ended: {}", job.getJobID(), String.valueOf(failure));
                            return job;
                        });
    }
}
