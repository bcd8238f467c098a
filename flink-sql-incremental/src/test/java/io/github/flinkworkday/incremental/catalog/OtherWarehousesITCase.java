package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.testing.TestWarehouse;
import io.github.flinkworkday.incremental.testing.TestWarehouse.Engine;
import io.github.flinkworkday.testing.Docs;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.table.api.TableEnvironment;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;

import static io.github.flinkworkday.incremental.testing.OnEachWarehouse.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Loads in warehouses that an earlier release has filled, that two users share, or that a pooler
 * serves.
 */
@Tag("thorough")
class OtherWarehousesITCase {
    private static final String STAGE =
            "CREATE TABLE hr.workers WITH ('load.kind' = 'stage', 'load.from' = 'report', 'load.key' = 'id')";
    private static final String VIEW =
            "CREATE VIEW mart.v AS SELECT dept, SUM(pay) AS pay FROM hr.workers GROUP BY dept";
    private static final String FACT =
            "CREATE TABLE mart.t WITH ('load.kind' = 'fact', 'load.from' = 'v')";
    private static final String REPORT =
            "CREATE SCHEMA hr; CREATE SCHEMA mart; CREATE TABLE hr.report (id int, dept int, pay int); INSERT INTO hr.report VALUES (1, 1, 10), (2, 1, 20), (3, 2, 30)";

    @TempDir private Path folder;
    @AutoClose private TestWarehouse db;

    private TableEnvironment as(String user, String schema, String... statements) {
        TableEnvironment flink = SqlTestBase.environment("dw", db, user, schema);
        Arrays.stream(statements).forEach(flink::executeSql);
        return flink;
    }

    @ParameterizedTest
    @CsvSource({"0.1.0, DUCKDB", "0.1.0, POSTGRES", "0.2.0, DUCKDB", "0.2.0, POSTGRES"})
    void aFactOfAnEarlierReleaseLosesNoRowUnasked(String release, Engine engine) throws Exception {
        Path stored = Docs.root().resolve("e2e-tests/releases").resolve(release);
        try (InputStream file =
                new GZIPInputStream(Files.newInputStream(stored.resolve("warehouse.duckdb.gz")))) {
            Files.copy(file, folder.resolve("dw.duckdb"));
        }
        db = new TestWarehouse(engine, folder);
        if (db.isPostgres()) {
            db.execute(Files.readString(stored.resolve("warehouse.postgresql.sql")));
        }
        TableEnvironment flink = as(TestPostgres.USERNAME, "fin");
        IncrementalLoads loads = IncrementalLoads.of(flink);
        db.execute("DELETE FROM fin.journal WHERE id = 'J000007'");

        assertRefused(
                Kind.INVALID,
                loads::runAll,
                "fin.fact has 1 rows",
                "full refresh",
                "load.protect",
                "Not loaded: fin.fact.");
        assertThat(db.rows("SELECT count(*) FROM fin.fact")).containsExactly("120");

        if (db.isPostgres()) {
            flink.executeSql("ALTER TABLE fact SET ('load.protect' = 'true')");
        } else {
            loads.fullRefresh("fact");
        }
        loads.runAll();
        assertThat(db.rows("SELECT (SELECT count(*) FROM fin.fact), count(*) FROM fin.versions"))
                .containsExactly(db.isPostgres() ? "120|120" : "119|120");
    }

    @Test
    void changesAreFollowedBehindPgBouncer() throws Exception {
        db = new TestWarehouse(Engine.POOLED, folder);
        db.execute(REPORT);
        IncrementalLoads loads =
                IncrementalLoads.of(as(TestPostgres.USERNAME, "hr", STAGE, VIEW, FACT));
        loads.runAll();

        assertThat(wayAfterAMove(loads, loads)).isEqualTo("changed groups");
    }

    @Test
    void anotherUsersFactIsRightAndHoldsUpNoLoadOfTheOwner() throws Exception {
        db = new TestWarehouse(Engine.POSTGRES, folder);
        String owner = db.postgres().createUser();
        String analyst = db.postgres().createUser();
        db.execute(
                REPORT
                        + "; ALTER SCHEMA hr OWNER TO %1$s; ALTER TABLE hr.report OWNER TO %1$s; ALTER SCHEMA mart OWNER TO %2$s"
                                .formatted(owner, analyst));
        IncrementalLoads owners = IncrementalLoads.of(as(owner, "hr", STAGE));
        owners.runAll();
        db.execute(
                "GRANT USAGE ON SCHEMA hr TO %1$s; GRANT SELECT ON hr.workers TO %1$s"
                        .formatted(analyst));
        IncrementalLoads analysts = IncrementalLoads.of(as(analyst, "mart", VIEW, FACT));
        analysts.runAll();

        assertThat(wayAfterAMove(owners, analysts)).startsWith("whole");
        assertThat(analysts.run("t").way()).isEqualTo("nothing changed");

        // With the right to read the records, and with old rows that only the owner may read.
        as(owner, "hr", "ALTER TABLE workers SET ('load.track-changes' = 'true')");
        db.execute("GRANT SELECT ON hr._incremental_tables TO " + analyst);
        analysts.run("t");
        assertThat(wayAfterAMove(owners, analysts)).startsWith("whole");

        db.execute("GRANT SELECT ON ALL TABLES IN SCHEMA hr TO " + analyst);
        assertThat(wayAfterAMove(owners, analysts)).isEqualTo("changed groups");
    }

    private String wayAfterAMove(IncrementalLoads ofSource, IncrementalLoads ofFact) {
        db.execute("UPDATE hr.report SET dept = dept + 1 WHERE id = 1");
        ofSource.run("hr.workers");
        String way = ofFact.run("mart.t").way();
        assertThat(db.rows("SELECT dept, pay FROM mart.t"))
                .containsExactlyInAnyOrderElementsOf(
                        db.rows("SELECT dept, sum(pay) FROM hr.report GROUP BY dept"));
        return way;
    }
}
