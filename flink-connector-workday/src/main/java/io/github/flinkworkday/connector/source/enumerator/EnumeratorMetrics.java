package io.github.flinkworkday.connector.source.enumerator;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;

import java.util.Map;
import java.util.WeakHashMap;

/** The metrics of a table as a whole. The coordinator's thread writes them. */
final class EnumeratorMetrics {
    /**
     * A group outlives the enumerator, and ignores a second metric of the same name. So after a
     * failover the new enumerator must feed the gauges of the old one.
     */
    private static final Map<MetricGroup, EnumeratorMetrics> REGISTERED = new WeakHashMap<>();

    final Counter requests;
    final Counter retries;
    final Counter throttled;
    final Counter updates;
    final Counter undatedRows;
    volatile long unassignedSplits;
    volatile long markMillis = -1;
    volatile long checkedAtMillis = -1;
    volatile long lastUpdateMillis = System.currentTimeMillis();

    private EnumeratorMetrics(SplitEnumeratorMetricGroup standard, MetricGroup own) {
        requests = own.counter("requests");
        retries = own.counter("retries");
        throttled = own.counter("throttled");
        updates = own.counter("updates");
        undatedRows = own.counter("undatedRows");
        own.gauge("mark", () -> markMillis);
        own.gauge("markLag", () -> markMillis < 0 ? -1 : System.currentTimeMillis() - markMillis);
        own.gauge("checkedAt", () -> checkedAtMillis);
        own.gauge("timeSinceLastUpdate", () -> System.currentTimeMillis() - lastUpdateMillis);
        standard.setUnassignedSplitsGauge(() -> unassignedSplits);
    }

    static synchronized EnumeratorMetrics in(SplitEnumeratorMetricGroup group) {
        return REGISTERED.computeIfAbsent(
                group.addGroup("workday"), own -> new EnumeratorMetrics(group, own));
    }
}
