package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/** Whose table it is: targets, catalogs, names, and references that must not be taken for text. */
class TargetsITCase extends PipelineTestBase {
    @Test
    void anotherTargetCannotReplaceATable() {
        Report ofDev = tenant.addReport(journalNamed("Sandbox"));
        ofDev.put(ReportRow.of("Line_ID", "dev"));
        put("A 03-02 1");
        cli.write(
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
        run("--target", "prod");

        cli.set("DATABRICKS_BUNDLE_TARGET", "prod");
        assertThat(summary(run(), "inserted", "deleted")).isEqualTo("0 0");
        assertThat(command("run", "--target", "dev", "--full-refresh").expect(1).err())
                .contains(
                        "belongs to the catalog prod",
                        "warehouses",
                        "flink-workday reset fin.journal --warehouse");
        assertThat(command("verify", "--target", "dev").expect(1).err())
                .contains("belongs to the catalog prod");
        assertThat(rows()).containsExactly("A 03-02 1");

        cli.ok("reset", "fin.journal");
        assertThat(run("--target", "dev").err())
                .contains("The table was loaded from", "Sandbox replaces its rows");
        assertThat(command("run").expect(1).err()).contains("belongs to the catalog dev");
    }

    @Test
    void aTableWithoutACatalogTakesThatOfItsNextRun() throws IOException {
        put("A 03-02 1");
        incremental();
        run();
        String file = Files.readString(folder.resolve("p.yml"));

        cli.write("p.yml", file.replace("schema: fin", "schema: fin\n      catalog: one"));
        run();
        cli.write("p.yml", file);
        run();
        cli.write("p.yml", file.replace("schema: fin", "schema: fin\n      catalog: two"));
        command("run").expect(1);
    }

    @Test
    void aTableNamedLikeALogIsRefusedWhenTheFileIsRead() {
        pipeline(report(journal.url(), "X_inc"), report(journal.url(), "x"));
        assertThat(command("run", "--full-refresh").expect(2).err())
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
        command("run").expect(2);
        assertThat(tenant.requests()).isEmpty();
    }

    @Test
    void aWarehouseNamedLikeAnotherFormatIsRefusedUnlessItIsOne() throws IOException {
        snapshot();
        for (String name : List.of("workers.parquet", "workers.CSV.gz", "${vault:dw}")) {
            command("run", "--warehouse", name).expect(2);
            assertThat(tenant.requests()).isEmpty();
            assertThat(folder.resolve(name)).doesNotExist();
        }
        run();
        Files.move(folder.resolve("warehouse.duckdb"), folder.resolve("old.sqlite"));
        run("--warehouse", "old.sqlite");
    }

    @Test
    void aWarehouseOfAnotherKindIsRefusedAtItsLine() throws IOException {
        snapshot();
        cli.write(
                "p.yml",
                "warehouses:\n  main: jdbc:mysql://db/x\n"
                        + Files.readString(folder.resolve("p.yml"))
                                .replace("schema: fin", "schema: fin\n      catalog: main"));
        assertThat(command("run").expect(2).err())
                .contains("line 2: A warehouse is a DuckDB file or");
    }

    @ParameterizedTest
    @ValueSource(strings = {"scd_type: SCD_TYPE_2", "scd_type: SCD_TYPE_1"})
    void aSandboxDoesNotReachProductionsTableUntilAResetAcceptsIt(String kind) {
        put("A 03-02 1");
        snapshot("primary_keys: Line_ID", kind);
        run();
        put("A 03-02 2");
        editFile("127.0.0.1", "localhost");

        assertThat(command("run").expect(1).err())
                .contains("from the tenant 127.0.0.1/acme", "localhost/acme", "reset fin.journal");
        command("run", "--full-refresh").expect(1);
        assertThat(rows()).containsExactly("A 03-02 1");

        cli.ok("reset", "fin.journal");
        assertThat(summary(run(), "updated")).isEqualTo("1");
    }
}
