package io.github.flinkworkday.cli.sql;

import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.rest.messages.ClusterConfigurationInfoHeaders;
import org.apache.flink.runtime.rest.messages.ConfigurationInfo;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.util.function.FunctionWithException;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.List;
import java.util.Optional;

/**
 * Asks the cluster that {@code --cluster} names. One that does not answer is left for the
 * submission to report.
 */
final class RemoteCluster {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteCluster.class);

    private final Configuration settings;

    RemoteCluster(Configuration settings) {
        this.settings = new Configuration(settings).set(RestOptions.RETRY_MAX_ATTEMPTS, 0);
    }

    /** Where its own configuration has checkpoints go. */
    Optional<String> checkpointFolder() throws InterruptedException {
        return ask(RemoteCluster::configurationOf)
                .flatMap(own -> own.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY));
    }

    boolean isRunning(String job) throws InterruptedException {
        return ask(client -> client.listJobs().get()).orElse(List.of()).stream()
                .anyMatch(
                        each ->
                                each.getJobId().toString().equals(job)
                                        && !each.getJobState().isGloballyTerminalState());
    }

    private static Configuration configurationOf(RestClusterClient<String> client)
            throws Exception {
        ConfigurationInfo entries =
                client.sendRequest(
                                ClusterConfigurationInfoHeaders.getInstance(),
                                EmptyMessageParameters.getInstance(),
                                EmptyRequestBody.getInstance())
                        .get();
        Configuration own = new Configuration();
        entries.forEach(entry -> own.setString(entry.getKey(), entry.getValue()));
        return own;
    }

    private <T> Optional<T> ask(
            FunctionWithException<RestClusterClient<String>, T, Exception> question)
            throws InterruptedException {
        try (RestClusterClient<String> client = new RestClusterClient<>(settings, "cluster")) {
            return Optional.of(question.apply(client));
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception e) {
            LOG.debug("The cluster did not answer", e);
            return Optional.empty();
        }
    }
}
