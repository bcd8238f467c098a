package io.github.flinkworkday.pipeline.check;

import io.github.flinkworkday.pipeline.testing.OnEachWarehouse;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Format;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static io.github.flinkworkday.pipeline.error.ExitStatus.DIFFERENCES;
import static io.github.flinkworkday.pipeline.error.ExitStatus.DONE;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATE;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATED;
import static io.github.flinkworkday.pipeline.testing.Option.SWEEP;
import static io.github.flinkworkday.pipeline.testing.Option.between;
import static org.assertj.core.api.Assertions.assertThat;

/** What {@code verify} lists, and what it leaves out. */
@OnEachWarehouse
class VerifyITCase extends PipelineTestBase {

    @Test
    void verifyListsWhatASweepThenMends() {
        incremental("deletes.sweep-range: all", "deletes.mode: soft");
        put("gone 03-02 1", "edited 03-03 1", "same 03-09 1", "undated null 1");
        run();
        journal.delete("gone").delete("undated");
        put("edited 03-03 2", "late 03-04 1");

        assertThat(verify().expect(DIFFERENCES).lines())
                .containsExactly(
                        "fin.journal missing late",
                        "fin.journal extra gone",
                        "fin.journal extra undated",
                        "fin.journal different edited Amount");

        assertThat(run(SWEEP).summary(UPDATE, INSERTED, UPDATED, DELETED)).isEqualTo("sweep 1 1 2");
        assertThat(rowsWhere("_deleted_at IS NOT NULL"))
                .containsExactly("gone 03-02 1", "undated null 1");
        assertThat(verify().expect(DONE).messages())
                .contains("fin.journal equals the report: 3 rows");
        assertThat(scratchTables()).isEmpty();
    }

    @Test
    void verifyOverARangeLeavesOutAKeyWhoseNewerVersionLiesAfterIt() {
        incremental("primary_keys: Amount");
        put("old 03-02 1", "new 03-09 1", "other 03-03 2");
        run();
        verify(between("2026-03-01", "2026-03-05")).expect(DONE);

        journal.update("other", "Memo", "edited");
        assertThat(verify(between("2026-03-01", "2026-03-05")).expect(DIFFERENCES).lines())
                .singleElement()
                .asString()
                .contains("different", "Memo");
    }

    @ParameterizedTest
    @EnumSource(
            value = Format.class,
            names = {"JSON", "XML", "CSV"})
    void theSampleReportLoadsAndVerifiesInEachFormat(Format format) {
        Report workers = tenant.addReport(SampleReport.workers().rows(40).editable());
        pipeline(report(workers.url(format), "journal", "primary_keys: employee_id"));

        run();

        assertThat(query("SELECT \"Employee_ID\", \"Effective_Date\" FROM fin.journal"))
                .containsExactlyInAnyOrderElementsOf(
                        workers.table("Employee_ID", "Effective_Date").stream()
                                .map(row -> row.get(0) + " " + row.get(1))
                                .toList());
        verify().expect(DONE);
    }
}
