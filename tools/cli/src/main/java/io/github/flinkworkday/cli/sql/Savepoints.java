package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.flink.RunningJobs;
import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.TableConfigOptions;

import javax.annotation.Nullable;

import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/**
 * Where a script's streaming job starts from, and where it leaves a savepoint when it is stopped.
 */
public final class Savepoints {
    public static final Savepoints NONE = new Savepoints(null, null);

    @Nullable private final String folder;
    @Nullable private final String start;

    /** Each is a URI, or null. */
    public Savepoints(@Nullable String folder, @Nullable String start) {
        this.folder = folder;
        this.start = start;
    }

    boolean isNone() {
        return folder == null && start == null;
    }

    /** Submits a streaming INSERT. Only the script's first is restored. */
    TableResult submit(TableConfig config, boolean isFirst, Supplier<TableResult> insert) {
        // The session awaits every job. If Flink did, an interruption would find no job to stop.
        config.set(TableConfigOptions.TABLE_DML_SYNC, false);
        if (start == null || !isFirst) {
            return insert.get();
        }
        config.set(StateRecoveryOptions.SAVEPOINT_PATH, start);
        try {
            return insert.get();
        } finally {
            config.getConfiguration().removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
        }
    }

    /**
     * Waits for a streaming INSERT. If that is interrupted, the savepoint's path is printed as the
     * result.
     */
    void await(JobClient job, Console console) throws InterruptedException, ExecutionException {
        if (folder != null) {
            RunningJobs.leaveToCaller(job);
        }
        console.say(
                "Job %s is running. Ctrl-C stops it%s."
                        .formatted(job.getJobID(), folder == null ? "" : " with a savepoint"));
        try {
            job.getJobExecutionResult().get();
        } catch (InterruptedException e) {
            if (folder != null) {
                stop(job, folder, console);
            }
            throw e;
        }
    }

    private static void stop(JobClient job, String folder, Console console)
            throws InterruptedException {
        console.say("Taking a savepoint.");
        try {
            console.out()
                    .println(
                            job.stopWithSavepoint(false, folder, SavepointFormatType.CANONICAL)
                                    .get());
            console.flush();
            console.say("To go on, pass that path as --from-savepoint.");
        } catch (ExecutionException | IllegalStateException e) {
            console.error(
                    "No savepoint could be taken, so the job is cancelled: "
                            + Failures.rootOf(e).getMessage());
        }
    }
}
