package io.github.flinkworkday.cli.flink;

import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.client.deployment.executors.RemoteExecutor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.graph.StreamGraph;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;

/**
 * Submits every job of the command line, also those that procedures start, to the embedded cluster
 * or to the one that {@code --cluster} names, and notes it so that Ctrl-C can cancel it.
 */
public final class CommandLineExecutorFactory implements PipelineExecutorFactory {
    static final String NAME = "flink-workday";

    @Override
    public String getName() {
        return NAME;
    }

    @Override
    public boolean isCompatibleWith(Configuration configuration) {
        return NAME.equals(configuration.get(DeploymentOptions.TARGET));
    }

    @Override
    public PipelineExecutor getExecutor(Configuration configuration) {
        PipelineExecutor executor =
                configuration.contains(RestOptions.ADDRESS)
                        ? CommandLineExecutorFactory::submitRemotely
                        : CommandLineExecutorFactory::submitEmbedded;
        return (pipeline, settings, classLoader) ->
                executor.execute(pipeline, settings, classLoader).thenApply(RunningJobs::add);
    }

    private static CompletableFuture<JobClient> submitRemotely(
            Pipeline pipeline, Configuration settings, ClassLoader classLoader) throws Exception {
        JobSecrets.refuseSpelledOut((StreamGraph) pipeline);
        String host = settings.get(RestOptions.ADDRESS);
        int port = settings.get(RestOptions.PORT);
        // Flink's client would try for a minute, and then not say what it tried.
        try (Socket probe = new Socket()) {
            probe.connect(new InetSocketAddress(host, port), 15_000);
        } catch (IOException e) {
            throw new ExplainedException(
                    ExitStatus.TRY_AGAIN,
                    "No Flink cluster answers at "
                            + host
                            + ":"
                            + port
                            + " ("
                            + e.getMessage()
                            + "). --cluster takes the address of the JobManager's REST API.",
                    e);
        }
        return new RemoteExecutor(settings).execute(pipeline, settings, classLoader);
    }

    private static CompletableFuture<JobClient> submitEmbedded(
            Pipeline pipeline, Configuration settings, ClassLoader classLoader) throws Exception {
        StreamGraph graph = PipelineExecutorUtils.getStreamGraph(pipeline, settings);
        EmbeddedFlink.Started flink = EmbeddedFlink.start(settings).get();
        if (graph.getMaximumParallelism() > flink.slots()) {
            throw ExplainedException.wrongInput(
                    "The job has a parallelism of "
                            + graph.getMaximumParallelism()
                            + ", but embedded Flink has "
                            + flink.slots()
                            + " slots. Lower it, or pass -D taskmanager.numberOfTaskSlots="
                            + graph.getMaximumParallelism()
                            + ".");
        }
        return flink.cluster()
                .submitJob(graph)
                .thenApply(
                        job ->
                                new MiniClusterJobClient(
                                        job.getJobID(),
                                        flink.cluster(),
                                        classLoader,
                                        MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
    }
}
