package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.result.Cost;

import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/** The baseline for {@code run}: the same source into Flink's JDBC upsert sink, in Flink SQL. */
final class JdbcSink {
    private static final String SCRIPT =
            """
            SET 'table.local-time-zone' = 'UTC';
            SET 'pipeline.object-reuse' = 'true';
            CREATE TEMPORARY TABLE report (%s, PRIMARY KEY (Journal_ID) NOT ENFORCED) WITH (
              'connector' = 'workday', 'url' = '%s',
              'username' = '${env:WORKDAY_USERNAME}', 'password' = '${env:WORKDAY_PASSWORD}',
              'cursor.column' = 'Journal_Date',
              'cursor.start-prompt' = 'Date_Start', 'cursor.start' = '%s',
              'cursor.end-prompt' = 'Date_End', 'cursor.end' = '%s');
            CREATE TEMPORARY TABLE sink (%s, PRIMARY KEY (Journal_ID) NOT ENFORCED) WITH (
              'connector' = 'jdbc', 'url' = '%s', 'table-name' = 'upserted', %s
              'sink.buffer-flush.max-rows' = '%d');
            INSERT INTO sink SELECT * FROM report;
            """;

    private final Pipeline pipeline;
    private final List<RowType.RowField> columns;

    /** A sink that was stopped at its time limit has only some of the rows. */
    record Result(Cost time, long rows) {}

    JdbcSink(Pipeline pipeline) {
        this.pipeline = pipeline;
        this.columns = Samples.typeOf(pipeline.journal.columns(), Set.of()).getFields();
    }

    /**
     * Fills a new table beside the one that {@code run} has loaded, and checks that their rows
     * agree.
     *
     * @param parameters for the driver's URL
     */
    Result load(Database warehouse, int batchRows, String parameters, Duration limit)
            throws IOException, InterruptedException, SQLException {
        // Flink's PostgreSQL dialect does not quote names.
        warehouse.execute(
                "CREATE TABLE upserted (%s, PRIMARY KEY (Journal_ID))"
                        .formatted(
                                list(
                                        column ->
                                                column.getName()
                                                        + " "
                                                        + sinkType(column)
                                                                .replace("STRING", "TEXT"))));
        String script =
                SCRIPT.formatted(
                        list(column -> column.getName() + " " + column.getType().asSummaryString()),
                        pipeline.journal.url(),
                        pipeline.start,
                        Pipeline.END,
                        list(column -> column.getName() + " " + sinkType(column)),
                        warehouse.url() + parameters,
                        warehouse.credentials().entrySet().stream()
                                .map(
                                        option ->
                                                "'%s' = '%s',"
                                                        .formatted(
                                                                option.getKey(),
                                                                option.getValue()
                                                                        .replace("'", "''")))
                                .collect(Collectors.joining()),
                        batchRows);
        Subprocess process = pipeline.sql(script, limit);
        long rows = warehouse.numbers("SELECT count(*) FROM upserted").get(0);
        if (process.finished()) {
            requireEqual("Rows upserted", rows, pipeline.journal.rowCount());
        } else if (rows == 0) {
            throw new IllegalStateException(
                    "The JDBC sink wrote no row in "
                            + limit.toSeconds()
                            + " s, and may have hung.");
        }
        String differing =
                "SELECT count(*) FROM (SELECT %s FROM upserted EXCEPT SELECT %s FROM %s) AS differing"
                        .formatted(comparable(""), comparable("\""), Pipeline.TABLE);
        requireEqual("Rows that differ", warehouse.numbers(differing), List.of(0L));
        warehouse.execute("DROP TABLE upserted");
        return new Result(new Cost(process.seconds(), "s", !process.finished()), rows);
    }

    private String list(Function<RowType.RowField, String> text) {
        return columns.stream().map(text).collect(Collectors.joining(", "));
    }

    private String comparable(String quote) {
        return list(
                column ->
                        (isInstant(column) ? "extract(epoch FROM %s)" : "%s")
                                .formatted(quote + column.getName() + quote));
    }

    private static String sinkType(RowType.RowField column) {
        return isInstant(column) ? "TIMESTAMP(3)" : column.getType().asSummaryString();
    }

    private static boolean isInstant(RowType.RowField column) {
        return column.getType().is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }
}
