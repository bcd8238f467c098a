package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import java.util.List;
import java.util.OptionalInt;

/**
 * How much may be asked of a tenant.
 *
 * @param perMinute 0 for no limit
 */
@Internal
public record RequestLimits(int concurrent, int perMinute) {
    private static final String CONCURRENT = "http.max-concurrent-requests";
    private static final String PER_MINUTE = "http.max-requests-per-minute";
    private static final int USUALLY_CONCURRENT =
            Integer.parseInt(Specification.defaults().get(CONCURRENT));

    /**
     * That of the tables' connection, or the least of several; else the greatest among the reports.
     */
    static RequestLimits ofTenant(List<PipelineTable> tables) {
        List<RequestLimits> own = tables.stream().map(RequestLimits::ofReport).toList();
        int perMinute =
                own.stream().anyMatch(limits -> limits.perMinute == 0)
                        ? 0
                        : own.stream().mapToInt(RequestLimits::perMinute).max().orElse(0);
        return new RequestLimits(
                ofConnections(tables, CONCURRENT)
                        .orElse(own.stream().mapToInt(RequestLimits::concurrent).max().orElse(1)),
                ofConnections(tables, PER_MINUTE).orElse(perMinute));
    }

    static RequestLimits ofReport(PipelineTable table) {
        return new RequestLimits(
                table.options().count(CONCURRENT).orElse(USUALLY_CONCURRENT),
                table.options().count(PER_MINUTE).orElse(0));
    }

    /** 0 for no limit. */
    public long millisBetweenRequests() {
        return perMinute == 0 ? 0 : (long) Math.ceil(60_000.0 / perMinute);
    }

    private static OptionalInt ofConnections(List<PipelineTable> tables, String option) {
        return tables.stream()
                .flatMapToInt(table -> table.options().countOfConnection(option).stream())
                .min();
    }
}
