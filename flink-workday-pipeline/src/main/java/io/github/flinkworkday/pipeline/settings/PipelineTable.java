package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.file.Report;

import org.apache.flink.annotation.Internal;

/**
 * One table of a pipeline: its report, with the options checked, and the place where it is kept.
 */
@Internal
public final class PipelineTable {
    private final Report report;
    private final ReportOptions options;
    private final Destination destination;

    PipelineTable(Report report, ReportOptions options, Destination destination) {
        this.report = report;
        this.options = options;
        this.destination = destination;
    }

    public Report report() {
        return report;
    }

    public ReportOptions options() {
        return options;
    }

    public Destination destination() {
        return destination;
    }

    /** As {@code schema.name}. */
    public String name() {
        return report.destination().toString();
    }

    public TableName tableName() {
        return TableName.of(report.destination().schema(), report.destination().table());
    }

    /** Whether a name from the command line, with or without the schema, means this table. */
    public boolean isNamed(String typed) {
        return typed.equalsIgnoreCase(name())
                || typed.equalsIgnoreCase(report.destination().table());
    }

    public boolean isIncremental() {
        return options.isIncremental();
    }

    public String fullRefreshAdvice() {
        return Remedies.fullRefresh(name());
    }

    /**
     * A command on the table's log, which reads no pipeline file and so must be told the warehouse.
     */
    public String logCommand(String command, String arguments) {
        return "'flink-workday %s %s%s --warehouse %s'"
                .formatted(command, name(), arguments, destination);
    }

    @Override
    public String toString() {
        return name();
    }
}
