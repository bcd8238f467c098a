package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.simulator.Tenant;

import java.math.BigDecimal;
import java.util.List;

/**
 * A report whose table, {@code fin.ledger}, stores all that a journal's does not: partitions,
 * renamed columns and a row that is set aside. Releases have recorded it, so it must not change.
 */
public final class Ledger {
    /** An aggregate that follows the table's tracked changes. */
    public static final String LOADS =
            """
            CREATE VIEW fin.sums AS SELECT cost_center, SUM(amount) AS total FROM fin.ledger GROUP BY cost_center;
            CREATE TABLE fin.totals WITH ('load.kind' = 'fact', 'load.from' = 'sums', 'load.group' = 'cost_center',
              'load.changes' = 'ledger_changes', 'load.cursor' = '_loaded_at');
            """;

    private final Tenant tenant;
    private final Report report;
    private String periods = "01;02;03";

    public Ledger(Tenant tenant) {
        this.tenant = tenant;
        report =
                tenant.addReport(
                        Report.named("Ledger")
                                .columns(
                                        Column.text("Line_ID"),
                                        Column.text("Posted_In"),
                                        Column.text("Cost-Center"),
                                        Column.decimal("Amount"))
                                .key("Line_ID")
                                .prompts(Prompt.value("Period", "Posted_In"))
                                .build());
        report.add(
                line("moves", "01", "Old", "1"),
                line("bad", "01", "Sales", "0.1234567890123456789"),
                line("closed", "02", "Sales", "20"),
                line("open", "03", "Sales", "300"));
    }

    /** Mends the bad row, empties a cost centre and opens a period. */
    public void goOn() {
        report.update("bad", "Amount", "0.25");
        report.update("moves", "Cost-Center", "New");
        report.add(line("next", "04", "Sales", "4000"));
        periods += ";04";
    }

    public List<String> periodsAskedFor() {
        return tenant.requests().stream()
                .filter(request -> "Ledger".equals(request.report()) && !request.isSchema())
                .map(request -> request.parameter("Period"))
                .toList();
    }

    /** Its entry under {@code objects}. */
    public String entry(boolean trackChanges) {
        return """
                - report:
                    source_url: %s
                    destination_catalog: main
                    destination_schema: fin
                    table_configuration:
                      primary_keys: [Line_ID]
                    options:
                      partition.period.prompt: Period
                      partition.period.values: '%s'
                      partition.period.reread: 1
                      columns.naming: snake_case
                      on-bad-row: set-aside
                      track-changes: %s
                """
                .formatted(report.url(), periods, trackChanges);
    }

    private static ReportRow line(String id, String period, String costCenter, String amount) {
        return ReportRow.of("Line_ID", id, "Posted_In", period, "Cost-Center", costCenter)
                .with("Amount", new BigDecimal(amount));
    }
}
