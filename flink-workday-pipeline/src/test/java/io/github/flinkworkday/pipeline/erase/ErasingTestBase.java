package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.BeforeEach;

import java.util.List;
import java.util.Map;

/**
 * Workers, of whom one has values that occur nowhere else, and that are the bounds of their files.
 */
abstract class ErasingTestBase extends PipelineTestBase {
    static final String SECRET = "hash-secret: pepper";
    static final String ID = "zzID4711";
    static final String NAME = "zzQuirina";
    static final String FORMER_NAME = "zzMaiden";
    static final String BAD_AMOUNT = "zzBadAmount";

    @BeforeEach
    void addPeople() {
        journal.addColumn(io.github.flinkworkday.simulator.Column.text("Employee_ID"));
    }

    void put(String line, String date, String employee, String name) {
        journal.put(
                ReportRow.of(
                        "Line_ID",
                        line,
                        "Posted",
                        day(date),
                        "Amount",
                        1,
                        "Employee_ID",
                        employee,
                        "Memo",
                        name));
    }

    Erasure erasure(String column, String... values) {
        return new Erasure(List.of(column), List.of(values), (place, table) -> List.of(), clock);
    }

    /** Gives a line for each table, with its rows and its tracked changes. */
    List<String> erase(String column, String... values) {
        return linesOf(erasure(column, values).erase(tables()));
    }

    static List<String> linesOf(Erasure.Report report) {
        return report.counts().stream()
                .map(count -> count.table() + " " + count.rows() + " " + count.trackedChanges())
                .toList();
    }

    Map<String, List<String>> onDisk(String... values) throws Exception {
        Disk disk =
                destination == DestinationKind.POSTGRES
                        ? Disk.ofPostgres(location())
                        : Disk.under(folder);
        return disk.find(List.of(values));
    }
}
