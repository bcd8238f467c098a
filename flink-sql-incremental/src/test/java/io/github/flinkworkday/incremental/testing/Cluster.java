package io.github.flinkworkday.incremental.testing;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** One Flink cluster for all tests of this JVM, which jobs reach over REST as a client's do. */
public final class Cluster {
    private static int port;

    private Cluster() {}

    public static synchronized Configuration clientConfiguration() {
        if (port == 0) {
            port = start();
        }
        Configuration config = new Configuration();
        config.set(DeploymentOptions.TARGET, "remote");
        config.set(RestOptions.ADDRESS, "127.0.0.1");
        config.set(RestOptions.PORT, port);
        config.set(CoreOptions.DEFAULT_PARALLELISM, 2);
        return config;
    }

    private static int start() {
        Configuration config = new Configuration();
        config.set(RestOptions.BIND_ADDRESS, "127.0.0.1");
        config.set(RestOptions.BIND_PORT, "0");
        config.setString("taskmanager.memory.managed.size", "512m");
        MiniCluster cluster =
                new MiniCluster(
                        new MiniClusterConfiguration.Builder()
                                .setConfiguration(config)
                                .setNumSlotsPerTaskManager(4)
                                .build());
        try {
            cluster.start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> cluster.closeAsync().join()));
            return cluster.getRestAddress().get().getPort();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
