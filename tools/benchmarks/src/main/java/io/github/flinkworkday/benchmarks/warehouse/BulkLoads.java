package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Report;

import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;
import static io.github.flinkworkday.benchmarks.Samples.count;
import static java.util.stream.Collectors.joining;

/** {@code run} beside the fastest way in that each warehouse has, which reads a local file. */
public final class BulkLoads {
    private static final long ROWS = 1_000_000;
    private static final int ROUNDS = 2;
    private static final Target TARGET = Target.costAtMost(2);

    private BulkLoads() {}

    public static List<Figure> measure(Setting setting, Engine engine) throws Exception {
        long rows = setting.rows(ROWS);
        Path file = setting.scratch().resolve("rows");
        try (Databases databases = new Databases(setting, engine);
                ReadyTenant tenant = ReadyTenant.of(setting, rows, 1)) {
            Pipeline pipeline = Pipeline.incremental(setting, tenant);
            Report journal = Samples.journal(rows, 1);
            List<Database> loaded = new ArrayList<>();
            BestTimes times =
                    BestTimes.of(
                            ROUNDS,
                            () -> {
                                Database warehouse = databases.create();
                                loaded.add(warehouse);
                                double seconds = pipeline.firstLoad(warehouse).seconds();
                                warehouse.execute("CHECKPOINT");
                                return seconds;
                            },
                            () ->
                                    engine == Engine.DUCKDB
                                            ? readJson(databases.create(), tenant, journal, file)
                                            : copy(loaded.get(0), rows, file));
            return List.of(
                    times.figure(
                            "`run`, %s rows into %s".formatted(count(rows), engine),
                            engine == Engine.DUCKDB
                                    ? "DuckDB alone, from JSON lines, as text"
                                    : "`COPY` from a file, and the key",
                            TARGET));
        }
    }

    private static double readJson(Database duckDb, ReadyTenant tenant, Report journal, Path file)
            throws IOException, SQLException {
        if (!Files.exists(file)) {
            tenant.writeLines(file);
        }
        String columns =
                journal.columns().stream()
                        .map(column -> "%s: '%s'".formatted(column.name(), asText(column)))
                        .collect(joining(", "));
        long start = System.nanoTime();
        duckDb.execute(
                "CREATE TABLE alone AS FROM read_json('%s', format = 'newline_delimited', columns = {%s})"
                        .formatted(file.toString().replace("'", "''"), columns));
        double seconds = (System.nanoTime() - start) / 1e9;
        requireEqual(
                "Rows read",
                duckDb.numbers("SELECT count(Journal_ID) FROM alone"),
                List.of(journal.rowCount()));
        return seconds;
    }

    private static String asText(Column column) {
        return column.type() != Column.Type.GROUP
                ? "VARCHAR"
                : column.members().stream()
                        .map(member -> "\"%s\" %s".formatted(member.name(), asText(member)))
                        .collect(joining(", ", "STRUCT(", ")[]"));
    }

    /** Copies the rows that {@code run} has loaded into a new table beside theirs. */
    private static double copy(Database postgres, long rows, Path file)
            throws IOException, SQLException {
        postgres.execute("CREATE TABLE copied (LIKE %s)".formatted(Pipeline.TABLE));
        try (Connection connection = postgres.connect()) {
            CopyManager copies = connection.unwrap(PGConnection.class).getCopyAPI();
            if (!Files.exists(file)) {
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                    copies.copyOut("COPY %s TO STDOUT".formatted(Pipeline.TABLE), out);
                }
            }
            postgres.execute("CHECKPOINT");
            long start = System.nanoTime();
            try (InputStream in = Files.newInputStream(file)) {
                requireEqual("Rows copied", copies.copyIn("COPY copied FROM STDIN", in), rows);
            }
            postgres.execute("ALTER TABLE copied ADD PRIMARY KEY (\"Journal_ID\")");
            return (System.nanoTime() - start) / 1e9;
        } finally {
            postgres.execute("DROP TABLE copied", "CHECKPOINT");
        }
    }
}
