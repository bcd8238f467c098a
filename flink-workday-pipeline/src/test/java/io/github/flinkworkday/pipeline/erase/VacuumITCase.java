package io.github.flinkworkday.pipeline.erase;

import io.github.flinkworkday.pipeline.testing.DestinationKind;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

@Tag("thorough")
class VacuumITCase extends ErasingTestBase {
    VacuumITCase() {
        destination = DestinationKind.POSTGRES;
    }

    @Test
    void postgresIsVacuumedOnlyOnceAnOlderTransactionHasEnded() throws Exception {

        snapshot("primary_keys: Line_ID");
        editFile("wd: {", "wd: {" + SECRET + ", ");
        put("A", "03-02", "1", "Ann");
        put("B", "03-03", ID, NAME);
        run();

        CompletableFuture<List<String>> erasure;
        try (Connection reader =
                DriverManager.getConnection(
                        location(), TestPostgres.USERNAME, TestPostgres.PASSWORD)) {
            reader.createStatement().execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
            erasure = CompletableFuture.supplyAsync(() -> erase("Employee_ID", ID));
            String waiting =
                    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%AS older%'";
            await().atMost(Duration.ofSeconds(25)).until(() -> !query(waiting).isEmpty());
            assertThat(erasure).isNotDone();
        }

        assertThat(erasure.get()).containsExactly("fin.journal 1 0");
        assertThat(onDisk(ID, NAME)).isEmpty();
    }
}
