package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Build;
import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.testing.CatalogVendor;
import io.github.flinkworkday.testing.Docs;
import io.github.flinkworkday.testing.TestRestCatalog;
import io.github.flinkworkday.testing.TestS3;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.net.URI;
import java.time.LocalDate;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

/** The packaged command line with the manual's settings, and AWS's own variables. */
@Tag("thorough")
class LakeVendorsITCase {
    @AutoClose private final Payroll payroll = new Payroll(20, LocalDate.now().minusDays(300));
    @AutoClose private Pipeline pipeline;
    @AutoClose private TestRestCatalog catalog;

    @BeforeEach
    void start() throws Exception {
        catalog = new TestRestCatalog(Build.newFolder("catalog"), TestS3.shared());
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        pipeline.environment.putAll(
                Map.of(
                        "AWS_ACCESS_KEY_ID", TestS3.KEY,
                        "AWS_SECRET_ACCESS_KEY", TestS3.SECRET,
                        "AWS_REGION", TestS3.REGION,
                        "AWS_ENDPOINT_URL", TestS3.shared().endpoint,
                        "AWS_EC2_METADATA_DISABLED", "true"));
    }

    @Test
    void underTheRulesOfS3TablesATableAndItsHistoryAreLoadedAndRead() throws Exception {
        catalog.play(CatalogVendor.S3_TABLES);
        String entry =
                Docs.example("docs/lake-catalogs.md", "s3_tables")
                        .replaceFirst("https://[^/]+", catalog.uri);
        pipeline.warehouseEntry = "warehouses:\n  main:\n" + entry.indent(4);

        pipeline.start("check").awaitSuccess();
        assertThat(catalog.contents()).isEmpty();
        assertThat(pipeline.start("run").awaitSuccess().err())
                .doesNotContainIgnoringCase("warning");
        String script =
                "SELECT COUNT(*) AS total FROM fin.journal; SELECT `result` FROM fin._workday_runs";
        Child sql =
                pipeline.launch(
                        "sql", "--file", pipeline.file.toString(), "--format", "csv", "-e", script);
        assertThat(sql.awaitSuccess().out().lines())
                .contains(String.valueOf(payroll.expected(Payroll.COLUMNS).size()), "done");
    }

    @Test
    void aSecretThatIsWrittenOutGoesToNoCluster() throws Exception {
        pipeline.warehouseEntry =
                Docs.example("docs/lake-catalogs.md", "rest")
                        .replace("https://catalog.example", catalog.uri)
                        .replace("${env:CATALOG_SECRET}", TestRestCatalog.CLIENT_SECRET);
        // No job may be sent, so any server of the test will do as the cluster.
        String cluster = URI.create(catalog.uri).getAuthority();
        Child run = pipeline.start("run", "--cluster", cluster);
        assertThat(run.awaitExit()).as("%s", run).isEqualTo(2);
        assertThat(run.err())
                .contains("The lake's property credential")
                .doesNotContain(TestRestCatalog.CLIENT_SECRET);

        String file = pipeline.file.toString();
        String query = "SELECT COUNT(*) FROM fin._workday_runs";
        Child sql = pipeline.launch("sql", "--file", file, "--cluster", cluster, "-e", query);
        assertThat(sql.awaitExit()).as("%s", sql).isEqualTo(2);
        assertThat(sql.err()).contains("Leave out --cluster");
    }

    @Test
    void aPlainEndpointInTheEnvironmentIsRefused() throws Exception {
        // The test's own catalog, by an address whose text does not count as loopback.
        pipeline.environment.put(
                "AWS_ENDPOINT_URL",
                "http://[::ffff:127.0.0.1]:" + URI.create(catalog.uri).getPort());
        Child run = pipeline.start("run", "--warehouse", "delta:s3://lake/plain");
        assertThat(run.awaitExit()).isNotZero();
        assertThat(run.err()).contains("AWS_ENDPOINT_URL", "http.allow-insecure");
        assertThat(catalog.requests()).isZero();
    }
}
