package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.pipeline.JobRunner;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.HeartbeatManagerOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient.JobFinalizationBehavior;

import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One embedded Flink for all tests of a process. Flink finds it as a service. */
public final class SharedCluster implements PipelineExecutorFactory {
    static final int SLOTS = 16;
    private static final String NAME = "pipeline-tests";
    private static MiniCluster cluster;

    /** Sends a pipeline's jobs to the shared cluster, at most so many at once. */
    record Jobs(int most) implements JobRunner {
        @Override
        public Configuration configuration() {
            return new Configuration()
                    .set(DeploymentOptions.TARGET, NAME)
                    .set(DeploymentOptions.ATTACHED, true)
                    .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH)
                    .set(CoreOptions.DEFAULT_PARALLELISM, 1);
        }

        @Override
        public boolean isEmbedded() {
            return true;
        }

        @Override
        public int jobsAtOnce(int parallelism) {
            return Math.min(most, SLOTS / Math.max(1, parallelism));
        }

        @Override
        public void cancel(JobClient job) {
            // The result of a cancelled job is always a failure.
            job.cancel()
                    .thenCompose(cancelling -> job.getJobExecutionResult())
                    .exceptionally(failure -> null)
                    .join();
        }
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
    public PipelineExecutor getExecutor(Configuration settings) {
        return SharedCluster::submit;
    }

    private static CompletableFuture<JobClient> submit(
            Pipeline job, Configuration settings, ClassLoader classLoader) throws Exception {
        MiniCluster flink = started();
        return flink.submitJob(PipelineExecutorUtils.getStreamGraph(job, settings))
                .thenApply(
                        submitted ->
                                new MiniClusterJobClient(
                                        submitted.getJobID(),
                                        flink,
                                        classLoader,
                                        JobFinalizationBehavior.NOTHING));
    }

    private static synchronized MiniCluster started() throws Exception {
        if (cluster == null) {
            String loopback = InetAddress.getLoopbackAddress().getHostAddress();
            Configuration settings =
                    new Configuration()
                            .set(JobManagerOptions.BIND_HOST, loopback)
                            .set(TaskManagerOptions.BIND_HOST, loopback)
                            .set(TaskManagerOptions.HOST, loopback)
                            .set(RestOptions.BIND_ADDRESS, loopback)
                            .set(RestOptions.ADDRESS, loopback)
                            .set(RestOptions.BIND_PORT, "0")
                            .set(SecurityOptions.DELEGATION_TOKENS_ENABLED, false)
                            .set(
                                    TaskManagerOptions.MANAGED_MEMORY_SIZE,
                                    MemorySize.ofMebiBytes(256).multiply(SLOTS))
                            .set(
                                    TaskManagerOptions.NETWORK_BATCH_SHUFFLE_READ_MEMORY,
                                    MemorySize.ofMebiBytes(16))
                            .set(
                                    NettyShuffleEnvironmentOptions.NETWORK_SORT_SHUFFLE_MIN_BUFFERS,
                                    32)
                            // Heartbeats carry a read's progress, and must not time out on a busy
                            // machine.
                            .set(HeartbeatManagerOptions.HEARTBEAT_INTERVAL, Duration.ofMillis(500))
                            .set(HeartbeatManagerOptions.HEARTBEAT_TIMEOUT, Duration.ofDays(1));
            MiniCluster starting =
                    new MiniCluster(
                            new MiniClusterConfiguration.Builder()
                                    .setConfiguration(settings)
                                    .setNumSlotsPerTaskManager(SLOTS)
                                    .build());
            starting.start();
            // Only now, since a test may interrupt the start, and the next must try again.
            cluster = starting;
            Runtime.getRuntime().addShutdownHook(new Thread(() -> cluster.closeAsync().join()));
        }
        return cluster;
    }
}
