package io.github.flinkworkday.cli.flink;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.cli.CommandTestBase;
import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The cluster is a port of the test's own that takes no connection: a job that is sent ends with
 * 75.
 */
class ClusterSecretsITCase extends CommandTestBase {
    private static final String PASSWORD = "simulated-password";

    private final Socket cluster = new Socket();

    ClusterSecretsITCase() {
        destination = DestinationKind.POSTGRES;
    }

    @BeforeEach
    void reservePort() throws IOException {
        cluster.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        put("A 03-02 1");
    }

    @AfterEach
    void freePort() throws IOException {
        cluster.close();
    }

    @Test
    void aPipelineWithALiteralSecretRunsOnlyEmbedded() {
        incremental();
        command("run", "--cluster", address()).expect(75);

        editFile("wd: {", "wd: {username: isu, password: " + PASSWORD + ", ");
        assertThat(command("run", "--cluster", address()).expect(2).err())
                .contains("'password' is spelled out")
                .doesNotContain(PASSWORD);
        run();
    }

    @Test
    void aStatementOrItsHintMayNotSpellOutASecret() {
        String table =
                "CREATE TEMPORARY TABLE j (Line_ID STRING) WITH ('connector' = 'workday', 'url' = '%s', 'username' = 'isu', 'password' = '${env:WORKDAY_PASSWORD}');\n"
                        .formatted(journal.url());
        sql(table + "SELECT * FROM j").expect(75);

        assertThat(
                        sql(table
                                        + "SELECT * FROM j /*+ OPTIONS('password' = '"
                                        + PASSWORD
                                        + "') */")
                                .expect(2)
                                .err())
                .contains("'password' is spelled out")
                .doesNotContain(PASSWORD);
    }

    @Test
    void aWarehousesUrlMayNotSpellOutItsPassword() {
        query("CREATE TABLE t (n int)");
        sql("SELECT * FROM t").expect(75);

        cli.set("FLINK_WORKDAY_WAREHOUSE", location() + "?password=" + TestPostgres.PASSWORD);
        assertThat(sql("SELECT * FROM t").expect(2).err())
                .contains("The password of jdbc:postgresql:", "is spelled out");
    }

    private Cli.Result sql(String script) {
        return cli.run("sql", "-e", script, "--cluster", address());
    }

    private String address() {
        return "127.0.0.1:" + cluster.getLocalPort();
    }
}
