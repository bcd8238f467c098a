package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.WRONG_INPUT;
import static io.github.flinkworkday.pipeline.testing.Fact.DELETED;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.UPDATED;
import static io.github.flinkworkday.pipeline.testing.Option.FULL_REFRESH;
import static io.github.flinkworkday.pipeline.testing.Option.target;
import static org.assertj.core.api.Assertions.assertThat;

/** Whose table it is: targets, catalogs, names, and references that must not be taken for text. */
class TargetsITCase extends PipelineTestBase {
    @Test
    void anotherTargetCannotReplaceATable() {
        Report ofDev = tenant.addReport(journalNamed("Sandbox"));
        ofDev.put(ReportRow.of("Line_ID", "dev"));
        put("A 03-02 1");
        write(
                "p.yml",
                """
          variables: {catalog: dev, url: '%s'}
          targets:
            dev: {default: true}
            prod: {variables: {catalog: prod, url: '%s'}}
          resources:
            pipelines:
              finance:
                catalog: ${var.catalog}
                schema: fin
                ingestion_definition:
                  objects:
                    - report: {source_url: '${var.url}', destination_table: journal}
          """
                        .formatted(ofDev.url(), journal.url()));
        run(target("prod"));

        environment.put("DATABRICKS_BUNDLE_TARGET", "prod");
        assertThat(run().summary(INSERTED, DELETED)).isEqualTo("0 0");
        assertThat(tryRun(target("dev"), FULL_REFRESH).expect(NEEDS_A_PERSON).messages())
                .contains(
                        "belongs to the catalog prod",
                        "warehouses",
                        "flink-workday reset fin.journal --warehouse");
        assertThat(verify(target("dev")).expect(NEEDS_A_PERSON).messages())
                .contains("belongs to the catalog prod");
        assertThat(rows()).containsExactly("A 03-02 1");

        reset("fin.journal");
        assertThat(run(target("dev")).messages())
                .contains("The table was loaded from", "Sandbox replaces its rows");
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("belongs to the catalog dev");
    }

    @Test
    void aTableWithoutACatalogTakesThatOfItsNextRun() throws IOException {
        put("A 03-02 1");
        incremental();
        run();
        String file = Files.readString(folder.resolve("p.yml"));

        write("p.yml", file.replace("schema: fin", "schema: fin\n      catalog: one"));
        run();
        write("p.yml", file);
        run();
        write("p.yml", file.replace("schema: fin", "schema: fin\n      catalog: two"));
        tryRun().expect(NEEDS_A_PERSON);
    }

    @Test
    void aTableNamedLikeALogIsRefusedWhenTheFileIsRead() {
        pipeline(report(journal.url(), "X_inc"), report(journal.url(), "x"));
        assertThat(tryRun(FULL_REFRESH).expect(WRONG_INPUT).messages())
                .contains("fin.X_inc is the name of the increment log of fin.x");
        assertThat(tenant.requests()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http.proxy-password: ${vault:hr/workday}\nhttp.proxy-username: me",
                "split.values: ${file:companies.txt}\nsplit.prompt: Company",
                "hash-secret: '{{secrets/hr/key}}'\nhash-columns: Memo",
                "primary_keys: ${vault:key}",
                "workday_report_parameters:\n  parameters:\n    Company: ${env:COMPANY}"
            })
    void aReferenceIsNeverTakenForText(String lines) {
        pipeline(report(journal.url(), "first"), report(journal.url(), "second", lines));
        tryRun().expect(WRONG_INPUT);
        assertThat(tenant.requests()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"scd_type: SCD_TYPE_2", "scd_type: SCD_TYPE_1"})
    void aSandboxDoesNotReachProductionsTableUntilAResetAcceptsIt(String kind) {
        put("A 03-02 1");
        snapshot("primary_keys: Line_ID", kind);
        run();
        put("A 03-02 2");
        editFile("127.0.0.1", "localhost");

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("from the tenant 127.0.0.1/acme", "localhost/acme", "reset fin.journal");
        tryRun(FULL_REFRESH).expect(NEEDS_A_PERSON);
        assertThat(rows()).containsExactly("A 03-02 1");

        reset("fin.journal");
        assertThat(run().summary(UPDATED)).isEqualTo("1");
    }

    @Test
    void aSnapshotReplacesAnotherProgramsRowsOnlyWhenTold() {
        query("CREATE SCHEMA fin; CREATE TABLE fin.journal AS SELECT 'mine' AS note");
        put("A 03-02 1");
        snapshot();

        assertThat(tryRun().expect(NEEDS_A_PERSON).messages())
                .contains("rows that no pipeline loaded");
        assertThat(check().expect(NEEDS_A_PERSON).text()).contains("warehouse failed");
        assertThat(query("SELECT note FROM fin.journal")).containsExactly("mine");

        run(FULL_REFRESH);
        run();
        assertThat(rows()).containsExactly("A 03-02 1");
    }
}
