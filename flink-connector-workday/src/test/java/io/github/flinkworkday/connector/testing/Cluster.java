package io.github.flinkworkday.connector.testing;

import io.github.flinkworkday.connector.error.WorkdayException;

import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.runtime.testutils.MiniClusterResource;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.ExceptionUtils;

import org.assertj.core.api.ThrowableAssert;

import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/** One MiniCluster for all tests of the module. */
public final class Cluster {
    public static final InMemoryReporter METRICS = InMemoryReporter.create();

    private static MiniCluster cluster;

    private Cluster() {}

    public static synchronized MiniCluster get() {
        if (cluster == null) {
            try {
                var resource =
                        new MiniClusterResource(
                                new MiniClusterResourceConfiguration.Builder()
                                        .setConfiguration(
                                                METRICS.addToConfiguration(new Configuration()))
                                        .setNumberTaskManagers(1)
                                        .setNumberSlotsPerTaskManager(8)
                                        .build());
                resource.before();
                cluster = resource.getMiniCluster();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
        return cluster;
    }

    /** Settings are keys and values in turn. */
    public static StreamExecutionEnvironment env(int parallelism, String... settings) {
        Configuration config = new Configuration();
        config.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
        config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        config.setString("execution.buffer-timeout.interval", "5 ms");
        for (int i = 0; i < settings.length; i += 2) {
            config.setString(settings[i], settings[i + 1]);
        }
        return new TestStreamEnvironment(get(), config, parallelism, List.of(), List.of());
    }

    public static StreamTableEnvironment batch(int parallelism, String... settings) {
        return StreamTableEnvironment.create(
                env(parallelism, settings).setRuntimeMode(RuntimeExecutionMode.BATCH),
                EnvironmentSettings.inBatchMode());
    }

    public static StreamTableEnvironment streaming(int parallelism, String... settings) {
        return StreamTableEnvironment.create(env(parallelism, settings));
    }

    public static List<Row> query(TableEnvironment tables, String sql) {
        return CollectionUtil.iteratorToList(tables.executeSql(sql).collect());
    }

    /** Our own error among the causes of Flink's. */
    public static WorkdayException errorOf(ThrowableAssert.ThrowingCallable action) {
        Throwable thrown = catchThrowable(action);
        assertThat(thrown).as("an error").isNotNull();
        return ExceptionUtils.findThrowableSerializedAware(
                        thrown, WorkdayException.class, Cluster.class.getClassLoader())
                .orElseThrow(() -> new AssertionError("Not a WorkdayException", thrown));
    }
}
