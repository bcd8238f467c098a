package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.PaimonSink;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Rows;
import io.github.flinkworkday.e2e.support.Sink;
import io.github.flinkworkday.e2e.support.Wait;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;

/** One polling table in its other uses, through Flink's own SQL client and its gateway. */
class SqlTablesITCase {
    @AutoClose private final Payroll payroll = new Payroll(2);
    @AutoClose private Cluster cluster;

    /** The table's own job commits only once a day, so all rows come from the refresh. */
    @Test
    @Tag("thorough")
    void aMaterializedTableRefreshes() throws Exception {
        start(Cluster.of(Flink.V2_2).with(PaimonSink.jars()));
        Path lake = cluster.home.resolve("lake");

        cluster.sql(
                report()
                        + """
                        CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'file://%s');
                        CREATE MATERIALIZED TABLE lake.`default`.journal (PRIMARY KEY (id) NOT ENFORCED)
                        WITH ('bucket' = '1', 'write-buffer-size' = '8 mb')
                        FRESHNESS = INTERVAL '1' DAY REFRESH_MODE = CONTINUOUS
                        AS SELECT * FROM report;
                        ALTER MATERIALIZED TABLE lake.`default`.journal REFRESH;
                        """
                                .formatted(lake));

        Sink table = new PaimonSink(lake);
        Wait.forIt("the refresh")
                .untilAsserted(
                        () ->
                                Rows.assertEqual(
                                        table.rows(Payroll.COLUMNS),
                                        payroll.expected(Payroll.COLUMNS)));
    }

    @Test
    @Tag("thorough")
    void flink120LooksUpAndScansTwice() throws Exception {
        lookUpAndScanTwice(Flink.V1_20);
    }

    @Test
    @Tag("manual")
    void flink23LooksUpAndScansTwice() throws Exception {
        lookUpAndScanTwice(Flink.V2_3);
    }

    private void lookUpAndScanTwice(Flink flink) throws Exception {
        start(Cluster.of(flink));

        String printed =
                cluster.sql(
                        report()
                                + """
                                SET 'sql-client.execution.result-mode' = 'tableau';
                                SET 'execution.runtime-mode' = 'batch';
                                SELECT 'found ' || CAST(COUNT(*) AS STRING)
                                FROM (SELECT id, PROCTIME() AS seen FROM report WHERE posted >= CURRENT_DATE - INTERVAL '1' YEAR) AS r
                                JOIN report FOR SYSTEM_TIME AS OF r.seen AS again ON again.id = r.id;
                                SET 'execution.runtime-mode' = 'streaming';
                                CREATE TABLE nowhere (id STRING) WITH ('connector' = 'blackhole');
                                INSERT INTO nowhere SELECT id FROM report
                                UNION ALL SELECT id FROM report /*+ OPTIONS('cursor.lookback' = '1 d') */;
                                """);

        assertThat(printed).contains("found " + payroll.report.rowCount());
        assertThat(cluster.jobsIn(printed)).hasSize(1);
    }

    private void start(Cluster.Builder builder) throws Exception {
        cluster =
                builder.withSqlJars()
                        .oneTaskManager()
                        .environment("WORKDAY_PASSWORD", payroll.tenant.signIn().password())
                        .start();
    }

    private String report() {
        return Payroll.createTable("report", Payroll.SCHEMA_WITH_MEMO, payroll.pollingOptions());
    }
}
