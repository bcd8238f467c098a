package io.github.flinkworkday.benchmarks;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

import java.util.Properties;

/** Reads the connector's metric {@code updates} from the latest job on {@link LocalFlink}. */
public final class UpdateCount implements MetricReporterFactory, MetricReporter {
    private static volatile Counter updates = new SimpleCounter();

    public static long finished() {
        return updates.getCount();
    }

    /** For the time until the next job has its metrics. */
    public static void forget() {
        updates = new SimpleCounter();
    }

    @Override
    public MetricReporter createMetricReporter(Properties properties) {
        return this;
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        if (group.getMetricIdentifier(name).endsWith(".workday.updates")) {
            updates = (Counter) metric;
        }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
}
