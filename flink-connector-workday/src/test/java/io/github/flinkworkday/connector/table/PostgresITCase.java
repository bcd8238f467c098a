package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.testing.Cluster;
import io.github.flinkworkday.connector.testing.Journal;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.table.api.TableEnvironment;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

import static org.assertj.core.api.Assertions.assertThat;

class PostgresITCase {
    @RegisterExtension final Journal journal = new Journal();

    @Test
    void withEveryKeyInSeveralWindowsAndAThirdOfRequestsFailingTheTableEqualsTheReport()
            throws Exception {
        Random random = new Random(6);
        List<String> latest = new ArrayList<>();
        for (int key = 0; key < 500; key++) {
            LocalDate date = null;
            for (int version = 0; version < 4; version++) {
                date = LocalDate.parse("2026-01-01").plusDays(17 * version + random.nextInt(14));
                journal.report.add(Journal.row("K" + key, null, version).with("Posted", date));
            }
            latest.add("K" + key + " " + date + " 3.00");
        }
        journal.report.enable(Quirk.SHUFFLED_ROWS);
        // Which request meets which fault depends on timing, and a day too large stops the job.
        journal.tenant
                .faults()
                .when(
                        request -> request.date("From").isBefore(request.date("To")),
                        3,
                        Fault.status(406))
                .share(
                        1 / 3.0,
                        6,
                        Fault.status(500),
                        Fault.status(503),
                        Fault.tooManyRequests(),
                        Fault.maintenanceRedirect(),
                        Fault.cutMidRow(),
                        Fault.cutBetweenRows().cleanly(),
                        Fault.dropConnection(),
                        Fault.emptyBody());
        journal.set(
                "cursor.start",
                "2026-01-01",
                "scan.window-size",
                "3 d",
                "http.max-retries",
                "30",
                "http.max-retry-backoff",
                "10 ms");

        try (TestPostgres postgres = TestPostgres.createDatabase();
                Connection connection = postgres.connect();
                Statement sql = connection.createStatement()) {
            sql.execute(
                    "CREATE TABLE journal (id text PRIMARY KEY, posted date, amount numeric(18, 2))");
            TableEnvironment tables =
                    Cluster.streaming(4, "execution.checkpointing.interval", "50 ms");
            tables.executeSql(journal.ddl(Journal.KEYED));
            tables.executeSql(
                    "CREATE TABLE target (id STRING PRIMARY KEY NOT ENFORCED, posted DATE, amount DECIMAL(18, 2)) WITH ('connector' = 'jdbc', 'table-name' = 'journal', 'url' = '%s', 'username' = '%s', 'password' = '%s')"
                            .formatted(
                                    postgres.url(), TestPostgres.USERNAME, TestPostgres.PASSWORD));

            tables.executeSql("INSERT INTO target SELECT * FROM journal").await();

            List<String> stored = new ArrayList<>();
            for (ResultSet rows =
                            sql.executeQuery(
                                    "SELECT concat_ws(' ', id, posted, amount) FROM journal");
                    rows.next(); ) {
                stored.add(rows.getString(1));
            }
            assertThat(stored).containsExactlyInAnyOrderElementsOf(latest);
        }
        assertThat(
                        journal.tenant.requests().stream()
                                .filter(request -> request.fault() != null)
                                .count())
                .isGreaterThan(journal.tenant.requests().size() / 5);
    }
}
