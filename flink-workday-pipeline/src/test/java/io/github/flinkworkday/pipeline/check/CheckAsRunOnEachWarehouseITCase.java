package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.pipeline.testing.OnEachWarehouse;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.pipeline.testing.Result;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.math.BigInteger;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Whatever would stop the next run, and can be known beforehand, stops {@code check} with the same
 * words.
 */
@Tag("thorough")
@OnEachWarehouse
class CheckAsRunOnEachWarehouseITCase extends PipelineTestBase {

    @Test
    void ofTheFileAndTheReport() {
        put("A 03-10 1", "B 03-10 2");
        bothFail("does not have", () -> snapshot("primary_keys: Line"));
        bothFail("must be a date", () -> incremental("sequence_by: Memo"));
        bothFail("01/05/2025", () -> snapshot("row_filter: Posted >= '01/05/2025'"));
        bothFail("the key column", () -> snapshot("primary_keys: Memo"));
        bothFail("does not identify a row", () -> snapshot("primary_keys: Posted"));
        bothFail("column.Line_ID.type", () -> snapshot("column.Line_ID.type: INT"));
        bothFail(
                "has no such table",
                () -> snapshot("partition.p.prompt: To", "partition.p.values-from: fin.days.day"));
        bothFail(
                "Cannot sign in",
                () -> {
                    snapshot();
                    editFile("wd: {", "wd: {username: isu, password: wrong, ");
                });
        bothFail("are kept for", () -> pipeline(report(journal.url(), "_incremental_x")));
    }

    @Test
    void ofTheTableThatIsThere() {
        query("CREATE SCHEMA fin; CREATE TABLE fin.journal AS SELECT 1 AS n");
        bothFail("no pipeline loaded", this::snapshot);
        query("DROP TABLE fin.journal; CREATE VIEW fin.journal AS SELECT 1 AS n WHERE false");
        bothFail("is a view", this::snapshot);
        query("DROP VIEW fin.journal; CREATE TABLE fin.journal_inc (n int)");
        bothFail("another table has it", this::snapshot);
        query("DROP TABLE fin.journal_inc");
        IntStream.range(0, 30).forEach(n -> put("L" + n + " 03-10 1"));
        incremental("column.Amount.type: INT");
        run();
        bothFail(
                "changed since the table was loaded",
                () -> incremental("column.Amount.type: INT", "primary_keys: []"));
        bothFail("but is now STRING", () -> incremental("column.Amount.type: STRING"));
        query("ALTER TABLE fin.journal ADD note text");
        bothFail(
                "another column has that name",
                () -> incremental("column.Amount.type: INT", "column.Memo.name: note"));
        query(
                destination == DestinationKind.POSTGRES
                        ? "CREATE VIEW fin.sums AS SELECT sum(\"Amount\") FROM fin.journal"
                        : "CREATE INDEX sums ON fin.journal (\"Amount\")");
        bothFail("this depends on it", () -> incremental("column.Amount.type: BIGINT"));
        pipeline(report(journal.url(), "copy", "primary_keys: Line_ID"));
        run();
        bothFail("would delete all 30 rows", journal::clear);
    }

    @Test
    void ofWhatOnlyPostgresRefuses() {
        Report wide =
                tenant.addReport(
                        Report.named("Wide")
                                .columns(
                                        IntStream.range(0, 2000)
                                                .mapToObj(n -> Column.text("c" + n))
                                                .toArray(Column[]::new))
                                .build());
        Random random = new Random(1);
        wide.add(
                ReportRow.from(
                        IntStream.range(0, 500)
                                .boxed()
                                .collect(
                                        Collectors.toMap(
                                                n -> "c" + n,
                                                n -> new BigInteger(150, random).toString(36)))));
        put("A 03-10 1");
        journal.update("A", "Memo", "x\0y");
        Map<String, Runnable> setUps =
                Map.of(
                        "1,600 columns", () -> pipeline(report(wide.url(), "wide")),
                        "8,160 bytes",
                                () ->
                                        pipeline(
                                                report(
                                                        wide.url(),
                                                        "narrower",
                                                        IntStream.range(0, 500)
                                                                .mapToObj(n -> "c" + n)
                                                                .collect(
                                                                        joining(
                                                                                ", ",
                                                                                "include_columns: [",
                                                                                "]")))),
                        "NUL", () -> snapshot("primary_keys: Line_ID"));
        setUps.forEach(
                (words, setUp) -> {
                    if (destination == DestinationKind.POSTGRES) {
                        bothFail(words, setUp);
                    } else {
                        setUp.run();
                        check().expect(DONE);
                    }
                });
    }

    private void bothFail(String words, Runnable setUp) {
        setUp.run();
        Result check = check();
        Result run = tryRun();
        assertThat(run.failures()).as(run.messages()).isNotEmpty();
        String error = run.failures().get(0);
        assertThat(error).contains(words);
        assertThat(check.text() + check.messages()).contains(error);
        check.expect(run.status());
    }
}
