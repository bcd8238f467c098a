package io.github.flinkworkday.benchmarks;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;

import javax.annotation.Nullable;

import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * One cluster for all jobs that benchmarks run in their own process. Flink's local executor starts
 * one for each job, which would hide what a small job costs.
 */
public final class LocalFlink implements PipelineExecutorFactory {
    private static final String NAME = "benchmarks";

    @Nullable private static MiniCluster cluster;

    public static Configuration settings(RuntimeExecutionMode mode) {
        return Configuration.fromMap(
                        Map.of(
                                "parallelism.default", "1",
                                "restart-strategy.type", "none",
                                "pipeline.object-reuse", "true"))
                .set(DeploymentOptions.TARGET, NAME)
                .set(ExecutionOptions.RUNTIME_MODE, mode);
    }

    /** Takes a checkpoint, and waits until it is complete. */
    public static void checkpoint(JobClient job) throws Exception {
        cluster().triggerCheckpoint(job.getJobID()).get();
    }

    public static CheckpointStatsSnapshot checkpoints(JobClient job) throws Exception {
        return requireNonNull(
                cluster()
                        .getArchivedExecutionGraph(job.getJobID())
                        .get()
                        .getCheckpointStatsSnapshot());
    }

    @Override
    public String getName() {
        return NAME;
    }

    @Override
    public boolean isCompatibleWith(Configuration settings) {
        return NAME.equals(settings.get(DeploymentOptions.TARGET));
    }

    @Override
    public PipelineExecutor getExecutor(Configuration unused) {
        return (pipeline, settings, classLoader) -> {
            MiniCluster flink = cluster();
            return flink.submitJob(PipelineExecutorUtils.getStreamGraph(pipeline, settings))
                    .thenApply(
                            job ->
                                    new MiniClusterJobClient(
                                            job.getJobID(),
                                            flink,
                                            classLoader,
                                            MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
        };
    }

    private static synchronized MiniCluster cluster() throws Exception {
        if (cluster == null) {
            Map<String, String> settings =
                    Map.of(
                            "rest.bind-address",
                            "127.0.0.1",
                            "rest.bind-port",
                            "0",
                            "jobmanager.bind-host",
                            "127.0.0.1",
                            "taskmanager.bind-host",
                            "127.0.0.1",
                            "metrics.reporter.updates.factory.class",
                            UpdateCount.class.getName(),
                            "taskmanager.memory.managed.size",
                            "256 mb");
            cluster =
                    new MiniCluster(
                            new MiniClusterConfiguration.Builder()
                                    .setConfiguration(Configuration.fromMap(settings))
                                    .build());
            cluster.start();
        }
        return cluster;
    }
}
