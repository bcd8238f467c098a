package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.connector.testing.LogCapture;
import io.github.flinkworkday.connector.testing.PollingJob;
import io.github.flinkworkday.simulator.Fault;

import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.util.ExceptionUtils;

import org.apache.logging.log4j.Level;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

class SecretsITCase {
    private static final String PASSWORD = "p\"w&CANARY/1";

    @RegisterExtension
    final Journal journal = new Journal().set("password", PASSWORD, "http.max-retries", "1");

    @Test
    void noSecretReachesALogAnErrorOrAPlan() throws IOException {
        journal.tenant
                .signIn()
                .changePassword(PASSWORD)
                .client("id", "CANARY-secret", "CANARY-refresh")
                .accessTokenPrefix("CANARY");
        String basic = journal.tenant.signIn().basicHeader().substring("Basic ".length());
        List<String> seen = new ArrayList<>();
        int closedPort;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }

        try (LogCapture ours = new LogCapture("io.github", Level.DEBUG);
                LogCapture flinks = new LogCapture("org.apache.flink", Level.DEBUG)) {
            TableEnvironment tables = Cluster.streaming(1);
            tables.executeSql(journal.ddl(Journal.KEYED));
            seen.add(tables.explainSql("SELECT * FROM journal", ExplainDetail.JSON_EXECUTION_PLAN));
            seen.add(failure(journal.set("pasword", PASSWORD), "Did you mean 'password'?"));
            seen.add(
                    failure(
                            journal.set("pasword", null, "url", "https://isu:CANARY@127.0.0.1/r"),
                            "holds credentials"));
            seen.add(
                    failure(
                            journal.set("url", "http://127.0.0.1:" + closedPort + "/r"),
                            "the connection to 127.0.0.1 failed"));
            journal.tenant.faults().always(Fault.echoCredentials());
            seen.add(failure(journal.set("url", journal.report.url()), "Cannot sign in"));
            journal.set(
                    "password",
                    null,
                    "username",
                    null,
                    "oauth.client-id",
                    "id",
                    "oauth.client-secret",
                    "CANARY-secret",
                    "oauth.refresh-token",
                    "CANARY-refresh");
            journal.tenant.tokenFaults().next(Fault.echoCredentials());
            seen.add(failure(journal, "/token"));
            seen.add(failure(journal, "Cannot sign in"));
            seen.addAll(ours.lines(""));
            seen.addAll(flinks.lines(""));
        }

        assertThat(seen)
                .hasSizeGreaterThan(100)
                .filteredOn(text -> text.contains("CANARY") || text.contains(basic))
                .isEmpty();
    }

    @Test
    void hashedAndUndeclaredValuesReachNoSavepoint(@TempDir Path folder) throws Exception {
        journal.tenant.signIn().changePassword(PASSWORD);
        journal.report.add(
                Journal.row("visible-key", "03-09", 1)
                        .with("Memo", "CANARY-name")
                        .with("Company", "CANARY-firm"));
        journal.set(
                "scan.poll-interval",
                "10 ms",
                "hash-columns",
                "Memo",
                "hash-secret",
                "CANARY-pepper");
        PollingJob job = new PollingJob();
        try {
            job.start(
                    journal.ddl(Journal.KEYED + ", Memo STRING"),
                    "SELECT ID, Memo FROM journal",
                    1);
            job.awaitUpdates("increment");
            job.stopWithSavepoint(folder);
        } finally {
            job.afterEach(null);
        }

        assertThat(job.table()).singleElement().asString().matches("visible-key [0-9a-f]{64}");
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(
                            files.filter(Files::isRegularFile)
                                    .map(file -> Assertions.contentOf(file.toFile(), ISO_8859_1))
                                    .collect(Collectors.joining()))
                    .contains("visible-key")
                    .doesNotContain("CANARY");
        }
    }

    private static String failure(Journal journal, String words) {
        return assertThat(ExceptionUtils.stringifyException(catchThrowable(journal::selectAll)))
                .contains(words)
                .actual();
    }
}
