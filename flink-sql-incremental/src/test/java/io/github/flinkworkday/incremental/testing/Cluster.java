package io.github.flinkworkday.incremental.testing;

import org.apache.flink.api.common.JobID;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One Flink cluster for all tests of this JVM, as an execution target of its own. */
public final class Cluster implements PipelineExecutorFactory {
    /** The configuration of each job so far. */
    public static final List<Configuration> JOBS = Collections.synchronizedList(new ArrayList<>());

    private static final String TARGET = "test-cluster";
    private static MiniCluster cluster;

    /**
     * While set, a job is answered with the last one's result, as application mode does for a fixed
     * id.
     */
    public static volatile boolean repeatsLastJob;

    private static volatile JobID lastJob;

    public static Configuration clientConfiguration() {
        return new Configuration()
                .set(DeploymentOptions.TARGET, TARGET)
                .set(CoreOptions.DEFAULT_PARALLELISM, 2);
    }

    @Override
    public String getName() {
        return TARGET;
    }

    @Override
    public boolean isCompatibleWith(Configuration config) {
        return TARGET.equals(config.get(DeploymentOptions.TARGET));
    }

    @Override
    public PipelineExecutor getExecutor(Configuration unused) {
        return (pipeline, config, classLoader) -> {
            JOBS.add(config);
            if (!repeatsLastJob) {
                lastJob =
                        running()
                                .submitJob(PipelineExecutorUtils.getStreamGraph(pipeline, config))
                                .get()
                                .getJobID();
            }
            return CompletableFuture.completedFuture(
                    new MiniClusterJobClient(
                            lastJob,
                            cluster,
                            classLoader,
                            MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
        };
    }

    private static synchronized MiniCluster running() throws Exception {
        if (cluster == null) {
            Configuration config =
                    new Configuration()
                            .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                            .set(RestOptions.BIND_PORT, "0");
            config.setString("taskmanager.memory.managed.size", "256m");
            cluster =
                    new MiniCluster(
                            new MiniClusterConfiguration.Builder()
                                    .setConfiguration(config)
                                    .setNumSlotsPerTaskManager(4)
                                    .build());
            cluster.start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> cluster.closeAsync().join()));
        }
        return cluster;
    }
}
