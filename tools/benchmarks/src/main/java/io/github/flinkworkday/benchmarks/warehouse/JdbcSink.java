package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Setting;
import io.github.flinkworkday.benchmarks.Subprocess;
import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;
import io.github.flinkworkday.simulator.Report;

import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

import static io.github.flinkworkday.benchmarks.Benchmark.requireEqual;

/**
 * {@code run} into PostgreSQL, beside the same source into Flink's JDBC upsert sink in Flink SQL.
 */
public final class JdbcSink {
    private static final int BATCH_ROWS = 5000;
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
    private final ReadyTenant tenant;
    private final List<RowType.RowField> columns;

    private JdbcSink(Pipeline pipeline, ReadyTenant tenant, Report journal) {
        this.pipeline = pipeline;
        this.tenant = tenant;
        this.columns = Samples.typeOf(journal.columns()).getFields();
    }

    public static List<Figure> measure(Setting setting) throws Exception {
        Report journal = Samples.journal(setting.rows(1_000_000), 1);
        // The JDBC sink cannot write a list of rows.
        journal.dropColumn("Lines_group");
        try (Databases databases = new Databases(setting, Engine.POSTGRESQL);
                ReadyTenant tenant =
                        new ReadyTenant(setting.scratch(), journal, Samples.firstDay(1))) {
            Pipeline pipeline = Pipeline.incremental(setting, tenant);
            Database warehouse = databases.create();
            Cost ours = Cost.seconds(pipeline.firstLoad(warehouse).seconds());
            Cost sink = new JdbcSink(pipeline, tenant, journal).load(warehouse);
            return List.of(
                    Figure.of(
                            "`run`, %s rows without their group into PostgreSQL"
                                    .formatted(Samples.count(journal.rowCount())),
                            ours,
                            "JDBC upsert sink, tuned",
                            sink,
                            Target.ANY_SPEED));
        }
    }

    /**
     * Fills a new table beside the one that {@code run} has loaded, and checks that their rows
     * agree.
     */
    private Cost load(Database warehouse) throws IOException, InterruptedException, SQLException {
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
                        tenant.url(),
                        tenant.startPrompt(),
                        ReadyTenant.END_PROMPT,
                        list(column -> column.getName() + " " + sinkType(column)),
                        warehouse.url() + "?reWriteBatchedInserts=true",
                        warehouse.credentials().entrySet().stream()
                                .map(
                                        option ->
                                                "'%s' = '%s',"
                                                        .formatted(
                                                                option.getKey(),
                                                                option.getValue()
                                                                        .replace("'", "''")))
                                .collect(Collectors.joining()),
                        BATCH_ROWS);
        Subprocess process = pipeline.sql(script);
        requireEqual(
                "Rows upserted",
                warehouse.numbers("SELECT count(*) FROM upserted"),
                List.of(tenant.totals().rows()));
        String differing =
                "SELECT count(*) FROM (SELECT %s FROM upserted EXCEPT SELECT %s FROM %s) AS differing"
                        .formatted(comparable(""), comparable("\""), Pipeline.TABLE);
        requireEqual("Rows that differ", warehouse.numbers(differing), List.of(0L));
        return Cost.seconds(process.seconds());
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
