package io.github.flinkworkday.cli.demo;

import java.io.IOException;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Incremental loads lead from the report to an aggregate, and carry a late correction and a delete
 * all the way.
 */
final class VaultStory {
    private static final String FACT = "fact_payroll";
    private static final String AGGREGATE = "fact_monthly_pay";
    private static final List<String> LOADS =
            List.of(
                    "stage_journal",
                    "hub_journal",
                    "sat_amount",
                    "sat_costing",
                    "pit_journal",
                    FACT,
                    AGGREGATE);

    private static final List<String> COUNTS =
            List.of(
                    "table_name",
                    "rows_read",
                    "rows_inserted",
                    "rows_updated",
                    "rows_unchanged",
                    "rows_deleted",
                    "way");

    private final Demo demo;

    VaultStory(Demo demo) {
        this.demo = demo;
    }

    void tell() throws IOException, SQLException {
        demo.step(
                "Incremental loads build a stage, a hub, two satellites, a PIT, a fact and an aggregate.");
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

        followADelete();

        demo.step("Each table's increment log is a table too, which you can query and override.");
        demo.show(
                LOADS.stream()
                        .map(
                                table ->
                                        String.format(
                                                Locale.ROOT,
                                                "SELECT %d AS n, '%s_inc' AS log_table, id, dataflow, CAST(increment_value AS STRING) AS increment_value, rows_read FROM %2$s_inc  WHERE rows_read > 0",
                                                LOADS.indexOf(table),
                                                table))
                        .collect(
                                Collectors.joining(
                                        " UNION ALL ",
                                        "SELECT log_table, id, dataflow, increment_value, rows_read FROM (",
                                        ") ORDER BY n, id")));
    }

    private void load() throws SQLException {
        demo.showColumns("CALL sys.run_all()", COUNTS);
        demo.showRequests();
        demo.check(FACT);
        demo.checkSame(
                AGGREGATE,
                "SELECT Cost_Center, period_start, line_count, total FROM " + AGGREGATE,
                "SELECT Cost_Center, date_trunc('month', Journal_Date), count(*), sum(Amount) FROM "
                        + FACT
                        + " GROUP BY ALL");
    }

    private void followADelete() throws SQLException {
        LocalDate day = demo.lastDay.minusDays(30);
        String line = demo.lineOn(day);
        String costCenter =
                demo.rows(
                                "SELECT Cost_Center FROM %s WHERE Journal_ID = '%s'"
                                        .formatted(FACT, line))
                        .get(0);
        String group =
                "SELECT Cost_Center, period_start, line_count, total FROM %s WHERE Cost_Center = '%s' AND period_start = DATE '%s'"
                        .formatted(AGGREGATE, costCenter.replace("'", "''"), day.withDayOfMonth(1));
        demo.step(
                line
                        + " is deleted in Workday. A full refresh of the stage finds that, and its month follows.");
        demo.show(group);
        demo.journal.delete(line);
        demo.showColumns("CALL sys.run_load('stage_journal', true)", COUNTS);
        load();
        demo.show(group);
    }
}
