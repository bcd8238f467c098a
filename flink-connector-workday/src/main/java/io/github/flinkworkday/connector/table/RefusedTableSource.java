package io.github.flinkworkday.connector.table;

import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * Fails when the planner first looks at it. Flink wraps an error from the factory in a list of all
 * options, and masks only those with a telling key: a misspelt {@code pasword} would be printed.
 */
final class RefusedTableSource implements ScanTableSource, LookupTableSource {
    private final ValidationException refusal;

    RefusedTableSource(ValidationException refusal) {
        this.refusal = refusal;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        throw refusal;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        throw refusal;
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        throw refusal;
    }

    @Override
    public DynamicTableSource copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return "Workday";
    }
}
