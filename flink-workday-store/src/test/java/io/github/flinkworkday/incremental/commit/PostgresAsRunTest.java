package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.sql.SqlErrors;
import io.github.flinkworkday.incremental.testing.Journal;
import io.github.flinkworkday.incremental.testing.TestWarehouse;
import io.github.flinkworkday.incremental.testing.TestWarehouse.Engine;
import io.github.flinkworkday.incremental.warehouse.QueryInputFormat;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;
import io.github.flinkworkday.testing.TestPgBouncer;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

import static io.github.flinkworkday.incremental.commit.CommitTestBase.COLUMNS;
import static io.github.flinkworkday.incremental.commit.CommitTestBase.KEY;
import static io.github.flinkworkday.incremental.commit.CommitTestBase.rowType;
import static io.github.flinkworkday.incremental.commit.CommitTestBase.rows;
import static io.github.flinkworkday.incremental.commit.CommitTestBase.upsert;
import static io.github.flinkworkday.incremental.testing.OnEachWarehouse.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

/**
 * Servers with time-outs, poolers, publications, readers and failovers. Each test has a database of
 * its own.
 */
class PostgresAsRunTest {
    private static final TableName TABLE = TableName.of("public", "t");
    private static final String OURS =
            " FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    private static final String LOCKS =
            "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";

    @TempDir Path folder;
    private TestWarehouse db;
    private Warehouse warehouse;

    private void open(Engine engine, String... settings) throws SQLException {
        db = new TestWarehouse(engine, folder);
        warehouse = db.warehouse();
        for (String setting : settings) {
            db.execute("ALTER DATABASE " + db.postgres().name() + " SET " + setting);
        }
    }

    @AfterEach
    void close() throws SQLException {
        if (db != null) {
            db.close();
        }
    }

    private WarehouseWriter begin() {
        return WarehouseWriter.begin(warehouse, TABLE, Clock.systemUTC());
    }

    private RowCounts commit(String columns, Merge.Builder commit, String... rows) {
        try (WarehouseWriter load = begin()) {
            return commit(load, columns, commit, rows);
        }
    }

    private static RowCounts commit(
            WarehouseWriter load, String columns, Merge.Builder commit, String... rows) {
        try (StagedRows staged = load.stage(rowType(columns), List.of())) {
            CommitTestBase.write(staged, rows(staged.scratch().type(), rows));
            return load.commit(staged, commit.build(), CommitTestBase.NO_MARK).rows();
        }
    }

    private void usePooler(TestPgBouncer pooler) {
        warehouse = Warehouses.of(pooler.url(), TestPostgres.USERNAME, TestPostgres.PASSWORD);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "POOLED"})
    void noTimeOutCountsTheWaitForASource(Engine engine) throws Exception {
        open(
                engine,
                "statement_timeout = '2s'",
                "idle_in_transaction_session_timeout = '2s'",
                "idle_session_timeout = '2s'");
        db.execute(
                "CREATE VIEW src AS SELECT repeat('x', 100000) AS v FROM generate_series(1, 300)");
        RowType type = rowType("id STRING");
        try (WarehouseWriter load = begin();
                StagedRows staged = load.stage(type, List.of());
                SinkWriter<RowData> writer = staged.scratch().writer()) {
            QueryInputFormat scan =
                    new QueryInputFormat(
                            warehouse,
                            load.session().tables().require(TABLE.sibling("src")).columns(),
                            "src");
            scan.open(new GenericInputSplit(0, 1));
            writer.write(rows(type, "x".repeat(100_000)).get(0), null);

            // The source is silent until the server has ended a session that began later.
            try (Connection canary = db.connect();
                    Statement statement = canary.createStatement()) {
                assertThatThrownBy(() -> statement.execute("SELECT pg_sleep(60)"))
                        .hasMessageContaining("statement timeout");
            }
            assertRefused(Kind.BUSY, this::begin, "Another load");
            int read = 0;
            for (; !scan.reachedEnd(); read++) {
                scan.nextRecord(null);
            }
            scan.close();
            writer.flush(true);
            assertThat(read).isEqualTo(300);
            assertThat(
                            load.commit(
                                            staged,
                                            Merge.of(WriteMode.APPEND, List.of()).build(),
                                            CommitTestBase.NO_MARK)
                                    .rows()
                                    .inserted())
                    .isOne();
        }
    }

    @Test
    void behindATransactionPoolerLoadsExcludeEachOtherAndLeaveNothing() throws Exception {
        open(
                Engine.POOLED,
                "TimeZone = 'Asia/Tokyo'",
                "default_transaction_isolation = 'serializable'",
                "bytea_output = escape");
        for (int v = 1; v <= 8; v++) {
            commit(COLUMNS, upsert(), "a|1|" + v);
        }
        try (WarehouseWriter load = begin();
                Connection other =
                        DriverManager.getConnection(
                                db.url() + "?prepareThreshold=0",
                                TestPostgres.USERNAME,
                                TestPostgres.PASSWORD)) {
            // Takes the connection that the load has just used.
            other.createStatement().execute("BEGIN; SELECT 1");
            assertRefused(Kind.BUSY, this::begin, "Another load");
            assertRefused(
                    Kind.BUSY,
                    () ->
                            WarehouseWriter.begin(
                                    Warehouses.of(
                                            db.postgres().url(),
                                            TestPostgres.USERNAME,
                                            TestPostgres.PASSWORD),
                                    TABLE,
                                    Clock.systemUTC()),
                    "Another load");
            other.createStatement().execute("COMMIT; BEGIN");
            assertThat(
                            db.rows(
                                    "SELECT 1"
                                            + OURS
                                            + " AND backend_type = 'client backend' AND backend_xmin IS NOT NULL"))
                    .as("snapshots that hold back a vacuum")
                    .isEmpty();
            assertThat(
                            load.session()
                                    .query(
                                            "SELECT current_setting('TimeZone') || current_setting('transaction_isolation') || current_setting('bytea_output')",
                                            row -> row.getString(1)))
                    .containsExactly("UTCread committedhex");
            assertThat(commit(load, COLUMNS, upsert(), "a|1|9").updated()).isOne();
        }

        assertThat(db.rows(LOCKS)).isEmpty();
        List<Connection> wholePool = new ArrayList<>();
        for (int i = db.rows("SELECT 1" + OURS).size(); i > 0; i--) {
            Connection client =
                    DriverManager.getConnection(
                            db.url(), TestPostgres.USERNAME, TestPostgres.PASSWORD);
            wholePool.add(client);
            client.createStatement().execute("BEGIN");
            ResultSet left =
                    client.createStatement()
                            .executeQuery(
                                    "SELECT current_setting('bytea_output') || current_setting('lock_timeout') || count(*) FROM pg_prepared_statements");
            left.next();
            assertThat(left.getString(1)).isEqualTo("escape00");
        }
        for (Connection client : wholePool) {
            client.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "transaction"})
    void aLoadOutlastsAPoolerThatDropsItsIdleConnections(String mode) throws Exception {
        open(Engine.POSTGRES);
        try (TestPgBouncer pooler =
                new TestPgBouncer(db.postgres(), folder, "pool_mode = " + mode)) {
            usePooler(pooler);
            try (WarehouseWriter load = begin()) {
                commit(load, COLUMNS, upsert(), "a|1|1");
                assertRefused(Kind.BUSY, this::begin, "Another load");
                db.execute("SELECT pg_terminate_backend(pid, 10000)" + OURS);

                assertThat(commit(load, COLUMNS, upsert(), "a|1|2").updated()).isOne();
                assertRefused(Kind.BUSY, this::begin, "Another load");
            }
            assertThat(db.rows(LOCKS)).isEmpty();
        }
    }

    @Test
    void aFullPoolIsWorthTryingAgain() throws Exception {
        open(Engine.POSTGRES);
        try (TestPgBouncer pooler =
                new TestPgBouncer(
                        db.postgres(),
                        folder,
                        "pool_mode = transaction",
                        "default_pool_size = 1",
                        "query_wait_timeout = 1")) {
            usePooler(pooler);
            assertRefused(Kind.BUSY, this::begin, "query_wait_timeout");
            await().until(() -> db.rows(LOCKS).isEmpty());
        }
    }

    @Test
    void everyKindOfTableLoadsUnderAPublicationOfAll() throws SQLException {
        open(Engine.POSTGRES);
        commit(COLUMNS, Merge.of(WriteMode.HISTORY, KEY), "a|1|1");
        db.execute("CREATE PUBLICATION everything FOR ALL TABLES");
        assertThat(commit(COLUMNS, Merge.of(WriteMode.HISTORY, KEY), "a|1|2").updated()).isOne();

        for (List<String> key : List.of(List.<String>of(), KEY)) {
            for (WriteMode mode :
                    key.isEmpty()
                            ? List.of(WriteMode.APPEND)
                            : List.of(WriteMode.UPSERT, WriteMode.HISTORY)) {
                db.execute("DROP TABLE t");
                Supplier<Merge.Builder> snapshot =
                        () ->
                                Merge.into(new TableDefinition(mode, key).withSoftDeletes())
                                        .deleteMissing(Scope.ALL);
                commit(COLUMNS, snapshot.get(), "a|1|1", "a|1|1", "b|1|1");
                Journal.rehearse(
                        new WarehouseDestination(warehouse),
                        TABLE,
                        rowType(COLUMNS),
                        snapshot.get().build(),
                        CommitTestBase.NO_MARK,
                        rows(rowType(COLUMNS), "a|1|1", "a|1|1"));
                assertThat(commit(COLUMNS, snapshot.get(), "a|1|2").deleted()).isPositive();
                commit(
                        "id STRING, v STRING, n INT",
                        Merge.of(mode, key.isEmpty() ? key : List.of("n"))
                                .refresh(Merge.Refresh.REBUILD),
                        "a|2|1");
                try (Session session = warehouse.connect()) {
                    assertThat(new TableEdit(session, TABLE).deleteWhere("TRUE")).isPositive();
                    assertThat(new TableEdit(session, TABLE.log()).deleteWhere("id = 1")).isOne();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "POOLED"})
    void aNewColumnWaitsForAReaderWithoutHoldingUpOthers(Engine engine) throws Exception {
        open(engine);
        commit(COLUMNS, upsert(), "a|1|1");
        try (Connection reader = db.connect();
                Statement open = reader.createStatement()) {
            open.execute("BEGIN; SELECT * FROM t");
            FutureTask<RowCounts> load =
                    new FutureTask<>(() -> commit(COLUMNS + ", extra INT", upsert(), "a|1|1|7"));
            new Thread(load).start();
            await().pollInterval(Duration.ofMillis(10))
                    .atMost(Duration.ofMinutes(1))
                    .until(
                            () ->
                                    !db.rows(
                                                    "SELECT 1 FROM pg_locks WHERE relation = 't'::regclass AND NOT granted")
                                            .isEmpty());

            db.execute("SET lock_timeout = '20s'");
            assertThat(db.rows("SELECT v FROM t")).containsExactly("1");
            assertThat(load).isNotDone();
            open.execute("COMMIT");
            assertThat(load.get().updated()).isOne();
        }
    }

    @Test
    void aReaderThatNeverEndsIsWorthTryingAgain() throws SQLException {
        open(Engine.POSTGRES, "lock_timeout = '500ms'");
        commit(COLUMNS, upsert(), "a|1|1");
        db.execute("BEGIN; SELECT * FROM t");

        assertRefused(
                Kind.BUSY,
                () -> commit(COLUMNS + ", extra INT", upsert(), "a|1|1|7"),
                "has not stopped reading");
        try (Session session = warehouse.connect()) {
            assertRefused(
                    Kind.BUSY, new TableEdit(session, TABLE)::truncate, "has not stopped reading");
            assertRefused(Kind.BUSY, () -> session.tables().drop(TABLE), "has not stopped reading");
        }
        assertThat(commit(COLUMNS, upsert().refresh(Merge.Refresh.FULL), "a|1|2").updated())
                .isOne();
    }

    @Test
    void aReadOnlyServerIsWorthTryingAgain() throws SQLException {
        open(Engine.POSTGRES, "default_transaction_read_only = on");

        assertRefused(Kind.UNREACHABLE, () -> commit(COLUMNS, upsert()), "is read-only");
        assertRefused(
                Kind.UNREACHABLE,
                () ->
                        Journal.rehearse(
                                new WarehouseDestination(warehouse),
                                TABLE,
                                rowType(COLUMNS),
                                upsert().build(),
                                CommitTestBase.NO_MARK,
                                List.of()),
                "is read-only");
        try (Connection client = db.connect();
                Statement statement = client.createStatement()) {
            assertThatThrownBy(() -> statement.execute("CREATE TABLE t (id int)"))
                    .matches(failure -> SqlErrors.isTransient((SQLException) failure));
            assertThatThrownBy(() -> statement.execute("SELECT nothing"))
                    .matches(failure -> !SqlErrors.isTransient((SQLException) failure));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "POOLED"})
    void aJobThatIsCancelledInMidCopyLetsGo(Engine engine) throws Exception {
        open(engine);
        db.execute("CREATE VIEW endless AS SELECT generate_series(1, 2000000000) AS n");
        try (WarehouseWriter load = begin();
                StagedRows staged = load.stage(rowType("id STRING"), List.of())) {
            QueryInputFormat scan =
                    new QueryInputFormat(
                            warehouse,
                            load.session().tables().require(TABLE.sibling("endless")).columns(),
                            "endless");
            scan.open(new GenericInputSplit(0, 1));
            scan.close();
            try (SinkWriter<RowData> writer = staged.scratch().writer()) {
                writer.write(rows(staged.scratch().type(), "x".repeat(100_000)).get(0), null);
            }
        }
        assertThat(db.tables("public")).containsExactly("endless");
    }
}
