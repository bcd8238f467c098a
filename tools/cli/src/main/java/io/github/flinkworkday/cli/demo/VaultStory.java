package io.github.flinkworkday.cli.demo;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Incremental loads lead from the report to a fact, and carry a late correction all the way. */
final class VaultStory {
    private static final String FACT = "fact_payroll";
    private static final List<String> LOADS =
            List.of(
                    "stage_journal",
                    "hub_journal",
                    "sat_amount",
                    "sat_costing",
                    "pit_journal",
                    FACT);

    private final Demo demo;

    VaultStory(Demo demo) {
        this.demo = demo;
    }

    void tell() throws IOException, SQLException {
        demo.step("Incremental loads build a stage, a hub, two satellites, a PIT and a fact.");
        demo.runScript("vault.sql");
        load();

        String line = demo.lineOn(demo.lastDay.minusDays(3));
        demo.step(
                "A late correction: "
                        + line
                        + ", dated four days before the mark, becomes 999.99.");
        demo.journal.update(line, "Amount", "999.99");
        load();
        demo.say(
                "%n   The satellite keeps both versions, the PIT has a row for each, and the fact has the new one.");
        String where = " WHERE Journal_ID = '" + line + "' ORDER BY 2";
        demo.show("SELECT Journal_ID, `__START_AT`, `__END_AT`, Amount FROM sat_amount" + where);
        demo.show(
                "SELECT Journal_ID, pit_time, sat_amount_time, sat_costing_time FROM pit_journal"
                        + where);
        demo.show("SELECT Journal_ID, Journal_Date, Amount, Cost_Center FROM " + FACT + where);

        demo.step("Each table's increment log is a table too, which you can query and override.");
        demo.show(
                LOADS.stream()
                        .map(
                                table ->
                                        String.format(
                                                Locale.ROOT,
                                                "SELECT %d AS n, '%s_inc' AS log_table, id, dataflow, CAST(increment_value AS STRING) AS increment_value, rows_read FROM %2$s_inc WHERE increment_value IS NOT NULL",
                                                LOADS.indexOf(table),
                                                table))
                        .collect(
                                Collectors.joining(
                                        " UNION ALL ",
                                        "SELECT log_table, id, dataflow, increment_value, rows_read FROM (",
                                        ") ORDER BY n, id")));
    }

    private void load() throws SQLException {
        demo.showColumns(
                "CALL sys.run_all()",
                List.of(
                        "table_name",
                        "rows_read",
                        "rows_inserted",
                        "rows_updated",
                        "rows_unchanged"));
        demo.showRequests();
        demo.check(FACT);
    }
}
