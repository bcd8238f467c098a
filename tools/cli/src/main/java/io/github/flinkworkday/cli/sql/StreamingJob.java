package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.console.Console;
import io.github.flinkworkday.cli.flink.RunningJobs;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions.NonDeterministicUpdateStrategy;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.operations.ModifyOperation;

import javax.annotation.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/**
 * One streaming INSERT, from the state that it starts with to the state that it leaves.
 *
 * <p>A sink holds what earlier runs wrote. So an endless job goes on from its latest state, and is
 * refused any other start that would leave rows in the sink which its query does not give.
 */
final class StreamingJob implements AutoCloseable {
    /** A polling table emits its changes at checkpoints, so this is also their delay. */
    private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(5);

    private final SessionEnvironment session;
    private final Console console;
    private final Savepoints wishes;
    private final Configuration settingsOfUser;
    @Nullable private KeptState state;

    StreamingJob(SessionEnvironment session, Console console, Savepoints wishes) {
        this.session = session;
        this.console = console;
        this.wishes = wishes;
        this.settingsOfUser = session.settings();
    }

    TableResult submit(
            List<ModifyOperation> inserts, String warehouse, Supplier<TableResult> submission)
            throws IOException, InterruptedException {
        // The session awaits every job. If Flink did, an interruption would find no job to stop.
        config().set(TableConfigOptions.TABLE_DML_SYNC, false);
        Optional<String> given =
                Optional.ofNullable(wishes.start())
                        .or(() -> settingsOfUser.getOptional(StateRecoveryOptions.SAVEPOINT_PATH));
        Path home = wishes.stateFolder();
        if (home == null) {
            return submitFrom(given, submission);
        }
        // Before the plan is made, as a source may plan for checkpoints.
        checkpointByDefault();
        InsertPlan plan = InsertPlan.of(inserts, session, warehouse);
        if (!plan.isEndless()) {
            session.restore(settingsOfUser.set(TableConfigOptions.TABLE_DML_SYNC, false));
            return submitFrom(given, submission);
        }
        plan.clock().ifPresent(this::refuseClock);
        KeptState kept = open(plan, home);
        state = kept;
        refuseSecondJob(kept);
        boolean goesOn = kept.hasRun() && !wishes.forgetsState() && !plan.createsSink();
        Optional<String> latest = goesOn ? latestFor(plan, kept, given) : Optional.empty();
        if (given.isEmpty() && latest.isPresent()) {
            console.say("Going on from " + latest.get() + ". --without-state would start over.");
        }
        keepStateOnDisk();
        Optional<String> checkpoints = keepCheckpoints(kept);
        Optional<String> start = given.or(() -> latest);
        TableResult result = submitFrom(start, submission);
        if (result.getJobClient().isPresent()) {
            String job = result.getJobClient().get().getJobID().toString();
            Optional<String> before = latest.or(() -> given);
            kept.started(
                    plan,
                    job,
                    checkpoints.map(uri -> uri + "/" + job).orElse(null),
                    before.orElse(null),
                    checkpoints.isPresent() && isEmbedded()
                            ? KeptState.Visibility.CERTAIN
                            : KeptState.Visibility.UNCERTAIN);
            kept.keepOnly(List.of(job, start.orElse(""), before.orElse("")));
        }
        return result;
    }

    /** Waits for the job. If that is interrupted, the savepoint's path is printed as the result. */
    void await(JobClient job) throws InterruptedException, ExecutionException, IOException {
        String folder = wishes.folder();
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
                stop(job, folder);
            }
            throw e;
        }
        // On a cluster, someone else may have stopped it with a savepoint.
        if (state != null && isEmbedded()) {
            state.finished();
        }
    }

    @Override
    public void close() throws IOException {
        if (state != null) {
            state.close();
        }
    }

    private static KeptState open(InsertPlan plan, Path home) {
        try {
            return KeptState.of(plan, home);
        } catch (IOException e) {
            throw new ExplainedException(
                    ExitStatus.WRONG_INPUT,
                    "The job's state can't be kept in %s (%s). Name another folder with --state-dir."
                            .formatted(home, Failures.explain(e).getMessage()),
                    e);
        }
    }

    private void refuseClock(String function) {
        ConfigOption<?> consent =
                OptimizerConfigOptions.TABLE_OPTIMIZER_NONDETERMINISTIC_UPDATE_STRATEGY;
        if (settingsOfUser
                .getOptional(consent)
                .filter(NonDeterministicUpdateStrategy.IGNORE::equals)
                .isEmpty()) {
            throw ExplainedException.wrongInput(
                    "The query filters, groups or joins a polling table by %s. Flink judges a row only when it changes, so the sink would not follow the clock, and would miss corrections and deletes. Write a fixed date, and apply the clock where the sink is read. To accept that, SET '%s' = 'IGNORE'."
                            .formatted(function, consent.key()));
        }
    }

    /** A job on a cluster outlives a command that is killed. */
    private void refuseSecondJob(KeptState kept) throws InterruptedException {
        Optional<String> job = kept.lastJob();
        if (!isEmbedded()
                && job.isPresent()
                && new RemoteCluster(settingsOfUser).isRunning(job.get())) {
            throw ExplainedException.wrongInput(
                    "Job %s of an earlier command still runs on the cluster, and writes to this sink. Leave it running, or cancel it there and run this command again."
                            .formatted(job.get()));
        }
    }

    /** The snapshot that the sink agrees with, after all other starts have been refused. */
    private Optional<String> latestFor(InsertPlan plan, KeptState kept, Optional<String> given) {
        Optional<String> latest = kept.latest();
        if (!kept.isOf(plan) && (latest.isPresent() || kept.isBehind())) {
            throw ExplainedException.wrongInput(
                    "The query is not the one that has filled this sink, so its state does not fit, and the old query's rows would stay. Empty the sink, and run the statement once with --without-state.");
        }
        Optional<StoredSnapshot> seen = latest.flatMap(StoredSnapshot::at);
        if (given.isPresent()) {
            seen.ifPresent(newest -> refuseOlder(given.get(), newest));
        } else if (kept.isBehind()
                || (latest.isPresent() && seen.isEmpty() && isLocal(latest.get()))) {
            throw ExplainedException.wrongInput(
                    "This statement has run before, but its latest state can't be found from here, and a new start would not delete the rows that have left since. Name its last savepoint or checkpoint with --from-savepoint, or empty the sink and pass --without-state.");
        }
        return latest;
    }

    private static void refuseOlder(String savepoint, StoredSnapshot newest) {
        if (StoredSnapshot.at(savepoint)
                .filter(given -> given.number() < newest.number())
                .isPresent()) {
            throw ExplainedException.wrongInput(
                    "The job has run on since "
                            + savepoint
                            + ", which knows nothing of the keys written since, and so would never delete them. Leave the savepoint out to go on; 'cursor.rewind-to' reads a range again. If the sink too is back at that time, add --without-state.");
        }
    }

    private void checkpointByDefault() throws InterruptedException {
        ConfigOption<String> folder = CheckpointingOptions.CHECKPOINTS_DIRECTORY;
        if (!isEmbedded() && !settingsOfUser.contains(folder)) {
            new RemoteCluster(settingsOfUser)
                    .checkpointFolder()
                    .ifPresent(uri -> config().set(folder, uri));
        }
        boolean hasPlace = isEmbedded() || config().getOptional(folder).isPresent();
        if (!hasPlace || settingsOfUser.contains(CheckpointingOptions.CHECKPOINTING_INTERVAL)) {
            return;
        }
        config().set(CheckpointingOptions.CHECKPOINTING_INTERVAL, CHECKPOINT_INTERVAL);
        // With checkpoints Flink would restart for ever, and the command never say that it failed.
        if (isEmbedded() && !settingsOfUser.contains(RestartStrategyOptions.RESTART_STRATEGY)) {
            config().set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        }
    }

    /** On the heap a large table would not fit, and each checkpoint would write all of it again. */
    private void keepStateOnDisk() {
        if (isEmbedded() && !settingsOfUser.contains(StateBackendOptions.STATE_BACKEND)) {
            config().set(StateBackendOptions.STATE_BACKEND, "rocksdb");
            config().set(
                            CheckpointingOptions.INCREMENTAL_CHECKPOINTS,
                            settingsOfUser
                                    .getOptional(CheckpointingOptions.INCREMENTAL_CHECKPOINTS)
                                    .orElse(true));
        }
    }

    /** Returns the folder in which the job's checkpoints will outlast it, if there is one. */
    private Optional<String> keepCheckpoints(KeptState kept) {
        ExternalizedCheckpointRetention always =
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION;
        if (isEmbedded() && !settingsOfUser.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            config().set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file:" + kept.checkpoints());
        }
        Optional<String> folder = config().getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
        boolean isTurnedOff =
                settingsOfUser
                                        .getOptional(
                                                CheckpointingOptions
                                                        .EXTERNALIZED_CHECKPOINT_RETENTION)
                                        .orElse(always)
                                != always
                        || settingsOfUser
                                .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                                .filter(Duration::isZero)
                                .isPresent()
                        || !settingsOfUser.get(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR);
        if (folder.isEmpty() || isTurnedOff) {
            return Optional.empty();
        }
        config().set(CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION, always);
        return folder;
    }

    private TableResult submitFrom(Optional<String> start, Supplier<TableResult> submission) {
        if (start.isEmpty()) {
            return submission.get();
        }
        config().set(StateRecoveryOptions.SAVEPOINT_PATH, start.get());
        StoredSnapshot.at(start.get())
                .ifPresent(snapshot -> session.checkNextJob(snapshot::refuseNewOperatorsWithState));
        try {
            return submission.get();
        } finally {
            config().getConfiguration().removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
        }
    }

    private void stop(JobClient job, String folder) throws InterruptedException, IOException {
        console.say("Taking a savepoint.");
        try {
            if (state != null) {
                state.stopping();
            }
            String savepoint =
                    job.stopWithSavepoint(
                                    /* advanceToEndOfEventTime= */ false,
                                    folder,
                                    SavepointFormatType.CANONICAL)
                            .get();
            if (state != null) {
                state.stoppedAt(savepoint);
            }
            console.out().println(savepoint);
            console.flush();
            console.say(
                    state == null
                            ? "To go on, pass that path as --from-savepoint."
                            : "The same command goes on from there.");
        } catch (ExecutionException | IllegalStateException e) {
            console.error(
                    "No savepoint could be taken, so the job is cancelled: "
                            + Failures.rootOf(e).getMessage());
        }
    }

    private boolean isLocal(String uri) {
        return isEmbedded() && uri.startsWith("file:");
    }

    private boolean isEmbedded() {
        return !settingsOfUser.contains(RestOptions.ADDRESS);
    }

    private TableConfig config() {
        return session.tables().getConfig();
    }
}
