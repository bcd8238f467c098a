package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.commit.StagedRows;
import io.github.flinkworkday.incremental.commit.WarehouseWriter;
import io.github.flinkworkday.incremental.commit.Warehouses;
import io.github.flinkworkday.incremental.destination.Advance;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.sql.Sql;
import io.github.flinkworkday.incremental.testing.TestWarehouse;
import io.github.flinkworkday.testing.TestPostgres;

import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.InstantiationUtil;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

class WarehouseTest {
    @TempDir Path folder;

    /** Holds a DuckDB file open until its input ends. */
    public static final class Holder {
        public static void main(String[] arguments) throws Exception {
            try (Connection held = DriverManager.getConnection("jdbc:duckdb:" + arguments[0])) {
                System.out.println("open");
                System.in.read();
            }
        }
    }

    private static IncrementalLoadException failureOf(Runnable action) {
        return (IncrementalLoadException) catchThrowable(action::run);
    }

    /** An ATTACH elsewhere in the process holds the file just as a close that is under way does. */
    @Test
    void aFileThatThisProcessIsStillClosingIsWaitedFor() throws Exception {
        Path file = folder.resolve("dw.duckdb");
        FutureTask<Long> reading =
                new FutureTask<>(
                        () -> {
                            try (Session session =
                                    Warehouses.of("jdbc:duckdb:" + file, null, null).connect()) {
                                return session.number("SELECT n FROM t");
                            }
                        });
        Thread reader = new Thread(reading);

        try (Session holder =
                Warehouses.of("jdbc:duckdb:" + folder.resolve("other.duckdb"), null, null)
                        .connect()) {
            holder.execute(
                    "ATTACH "
                            + Sql.literal(file.toString())
                            + "; CREATE TABLE dw.t AS SELECT 7 AS n");
            reader.start();
            while (reader.isAlive() && reader.getState() != Thread.State.TIMED_WAITING) {
                Thread.yield();
            }
        }

        assertThat(reading.get()).isEqualTo(7);
    }

    @Test
    void aServerThatHangsUpIsWorthTryingAgainAndNoSecretIsShown() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture.runAsync(
                    () -> {
                        try {
                            while (true) {
                                server.accept().close();
                            }
                        } catch (IOException closed) {
                            assertThat(server.isClosed()).isTrue();
                        }
                    },
                    task -> new Thread(task).start());
            String url = "jdbc:postgresql://127.0.0.1:" + server.getLocalPort() + "/dw";

            IncrementalLoadException failure =
                    failureOf(Warehouses.of(url + "?password=CANARY", "etl", null)::connect);
            assertThat(failure.getKind()).isEqualTo(Kind.UNREACHABLE);
            assertThat(failure)
                    .hasMessageContaining(url)
                    .hasMessageNotContaining("CANARY")
                    .hasNoCause();
        }
    }

    @Test
    void aFileThatAnotherProcessHasOpenIsWorthTryingAgain() throws Exception {
        Path file = folder.resolve("dw.duckdb");
        Process holder =
                new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                "-cp",
                                System.getProperty("java.class.path"),
                                Holder.class.getName(),
                                file.toString())
                        .start();
        try {
            assertThat(holder.inputReader().readLine()).isEqualTo("open");

            IncrementalLoadException failure = failureOf(duckDb(file)::connect);
            assertThat(failure.getKind()).isEqualTo(Kind.BUSY);
            assertThat(failure).hasMessageContaining("another process has the file open");
        } finally {
            holder.getOutputStream().close();
            holder.waitFor();
        }
        duckDb(file).connect().close();
    }

    @Test
    void aLockedTableOrALostConnectionIsWorthTryingAgain() throws Exception {
        try (TestWarehouse db = new TestWarehouse(TestWarehouse.Engine.POSTGRES, folder);
                Session session =
                        Warehouses.of(
                                        db.url() + "?options=-c%20lock_timeout=50",
                                        TestPostgres.USERNAME,
                                        "${file:" + db.passwordFile() + "}")
                                .connect()) {
            db.execute("CREATE TABLE t (id int)");
            db.execute("BEGIN; LOCK TABLE t");
            assertThat(failureOf(() -> session.execute("DELETE FROM t")).getKind())
                    .isEqualTo(Kind.BUSY);

            db.execute(
                    "SELECT pg_terminate_backend("
                            + session.number("SELECT pg_backend_pid()")
                            + ", 5000)");
            assertThat(failureOf(() -> session.execute("DELETE FROM t")).getKind())
                    .isEqualTo(Kind.UNREACHABLE);
        }
    }

    @Test
    void aWrongAddressNeedsAPerson() throws IOException {
        Path text =
                Files.writeString(folder.resolve("notes.duckdb"), "Not a database. ".repeat(500));
        Map<String, String> causes =
                Map.of(
                        "jdbc:mysql://db/dw?password=CANARY",
                        "not a warehouse URL",
                        "jdbc:duckdb:",
                        "needs a file",
                        "jdbc:duckdb:" + Files.writeString(folder.resolve("rows.csv"), "a\n1\n"),
                        "needs a file",
                        "jdbc:duckdb:" + text,
                        "not a valid DuckDB database",
                        "jdbc:duckdb:" + folder.resolve("no/such/dw.duckdb"),
                        "No such file",
                        "jdbc:postgresql://etl:CANARY@db/dw",
                        "user:password@",
                        "jdbc:postgresql://db:port/dw?password=CANARY",
                        "URL",
                        "jdbc:postgresql://db:5432?password=CANARY",
                        "not a URL of the form",
                        "${env:FLINK_WORKDAY_NOT_SET}",
                        "FLINK_WORKDAY_NOT_SET is not set");

        causes.forEach(
                (url, cause) -> {
                    IncrementalLoadException failure =
                            failureOf(() -> Warehouses.of(url, null, null).connect());
                    assertThat(failure)
                            .hasMessageContaining(cause)
                            .hasMessageNotContaining("CANARY");
                    assertThat(failure.getKind().isTransient()).as(url).isFalse();
                });
    }

    @Test
    void aReferenceTravelsUnresolved() throws IOException {
        Path secret = Files.writeString(folder.resolve("secret"), "\uFEFFCANARY$1\r\n");
        String reference = "${file:" + secret + "}";

        assertThat(Secrets.resolve(reference)).isEqualTo("CANARY$1");
        assertThat(
                        InstantiationUtil.serializeObject(
                                Warehouses.of("jdbc:postgresql://db/dw", "etl", reference)))
                .asString(StandardCharsets.ISO_8859_1)
                .contains(reference)
                .doesNotContain("CANARY");
    }

    /** A copy taken while the file is open is what a killed process leaves: changes in the WAL. */
    @Test
    void aDuckDbFileThatWasNotClosedRecoversUnderAnyName() throws IOException {
        TableName table = TableName.of("hr", "t");
        try (Session open = duckDb(folder.resolve("a.duckdb")).connect()) {
            open.execute("CREATE SCHEMA hr; CREATE TABLE hr.t AS SELECT 1 AS f0");
            open.tables().setKey(open.tables().require(table), List.of("f0"));
            commit("a.duckdb", table, 1, RowType.of(new IntType()));
            commit("a.duckdb", table, 2L, RowType.of(new BigIntType(), new DateType()));
            Files.copy(folder.resolve("a.duckdb"), folder.resolve("hr.duckdb"));
            Files.copy(folder.resolve("a.duckdb.wal"), folder.resolve("hr.duckdb.wal"));
        }

        assertThat(
                        commit("hr.duckdb", table, 3L, RowType.of(new BigIntType()))
                                .marksBefore()
                                .get(Dataflow.DEFAULT))
                .isEqualTo(2L);
    }

    private CommitResult commit(
            Warehouse warehouse, TableName table, Object mark, RowType columns) {
        try (WarehouseWriter load = WarehouseWriter.begin(warehouse, table, Clock.systemUTC());
                StagedRows staged = load.stage(columns, List.of())) {
            return load.commit(
                    staged,
                    Merge.of(WriteMode.UPSERT, List.of("f0")).build(),
                    new Bookmark(
                            "load",
                            columns.getTypeAt(0),
                            List.of(new Advance(Dataflow.DEFAULT, null, mark, mark)),
                            false,
                            Map.of()));
        }
    }

    @Test
    void anotherUsersLoadsAreOutOfSightAndTheirTablesCanStillBeRead() throws SQLException {
        TableName table = TableName.of("public", "t");
        try (TestWarehouse db = new TestWarehouse(TestWarehouse.Engine.POSTGRES, folder)) {
            commit(db.warehouse(), table, 1, RowType.of(new IntType()));
            db.execute("GRANT SELECT ON t TO pg_monitor");
            Warehouse reader =
                    Warehouses.of(
                            db.url() + "?options=-c%20role=pg_monitor",
                            TestPostgres.USERNAME,
                            TestPostgres.PASSWORD);

            try (Session session = reader.connect()) {
                assertThat(IncrementLog.tables(session)).isEmpty();
                assertThat(session.tables().require(table).key()).containsExactly("f0");
            }
            assertThat(failureOf(() -> WarehouseWriter.begin(reader, table, Clock.systemUTC())))
                    .hasMessageContaining("lacks rights");
        }
    }

    @Test
    void aDuckDbFileIsRefusedToAJobThatRunsElsewhere() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader elsewhere =
                new URLClassLoader(
                        classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Object shipped =
                    InstantiationUtil.clone(duckDb(folder.resolve("dw.duckdb")), elsewhere);

            assertThatThrownBy(() -> shipped.getClass().getMethod("connect").invoke(shipped))
                    .rootCause()
                    .hasMessageContaining("only with embedded Flink");
        }
        assertThat(folder).isEmptyDirectory();
    }

    private CommitResult commit(String file, TableName table, Object mark, RowType columns) {
        return commit(duckDb(folder.resolve(file)), table, mark, columns);
    }

    private static Warehouse duckDb(Path file) {
        return Warehouses.of("jdbc:duckdb:" + file.toAbsolutePath(), null, null);
    }
}
