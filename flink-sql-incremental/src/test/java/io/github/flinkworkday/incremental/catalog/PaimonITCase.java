package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.testing.KillSwitch;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class PaimonITCase extends SqlTestBase {
    @Test
    void aTargetWithAConnectorIsLoggedAfterItsJobAndARepeatIsHarmless(@TempDir Path lake) {
        db.execute(
                "CREATE TABLE orders (id bigint, amount decimal(20, 2), changed int); INSERT INTO orders VALUES (1, 10, 1), (1, 11, 2), (2, 20, 3)");
        sql(example("paimon").replace("/data/lake", lake.toString()));

        // After the scratch table's, the statements that write copy the rows and drop the loser.
        try (KillSwitch beforeTheLog = new KillSwitch(3)) {
            assertThatThrownBy(() -> load("lake_orders")).hasRootCauseMessage("Killed");
        }
        assertThat(sql("SELECT * FROM lake_orders"))
                .containsExactlyInAnyOrder("1|11.00", "2|20.00");
        assertThat(db.rows("SELECT * FROM lake_orders_inc")).isEmpty();

        db.execute("INSERT INTO orders VALUES (2, 21, 4)");
        load("lake_orders");
        assertThat(sql("SELECT * FROM lake_orders"))
                .containsExactlyInAnyOrder("1|11.00", "2|21.00");
        assertThat(db.rows("SELECT increment_value, rows_read, rows_inserted FROM lake_orders_inc"))
                .containsExactly("4|4|null");

        db.execute("INSERT INTO orders VALUES (3, 100000000000000000, 5)");
        assertRefused(Kind.INVALID, () -> load("lake_orders"), "'amount'", "too large");
        assertThat(mark("lake_orders")).isEqualTo("4");

        db.execute("DELETE FROM orders WHERE id > 1");
        IncrementalLoads.of(flink).fullRefresh("lake_orders");
        assertThat(sql("SELECT * FROM lake_orders")).containsExactly("1|11.00");
        assertThat(mark("lake_orders")).isEqualTo("2");
    }
}
