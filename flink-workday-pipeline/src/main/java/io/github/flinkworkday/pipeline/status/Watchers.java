package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.run.Outcome;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.nio.file.Path;
import java.util.List;

/** Those who want to know how the tables are doing. Telling them never fails. */
@Internal
public final class Watchers {
    private final @Nullable Alerts alerts;
    private final @Nullable Path metricsFile;
    private final Host host;

    public Watchers(@Nullable Webhook webhook, @Nullable Path metricsFile, Host host) {
        this.alerts = webhook == null ? null : new Alerts(webhook, host);
        this.metricsFile = metricsFile;
        this.host = host;
    }

    public void tell(List<TableStatus> statuses) {
        if (metricsFile != null) {
            MetricsFile.write(metricsFile, statuses, host);
        }
        if (alerts != null) {
            alerts.tell(statuses);
        }
    }

    /** Asks the destinations for the states only if someone watches. */
    public void tellOfRun(List<PipelineTable> tables, List<Outcome> outcomes) {
        if (alerts != null || metricsFile != null) {
            tell(Statuses.of(tables, outcomes, host, failure -> {}));
        }
    }
}
