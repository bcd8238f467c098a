package io.github.flinkworkday.benchmarks.source;

import io.github.flinkworkday.benchmarks.Samples;
import io.github.flinkworkday.benchmarks.Totals;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.apache.flink.types.Row;

import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

import static java.util.Objects.requireNonNull;

/**
 * A Flink job in this process that reads the payroll journal as a table with a primary key, and
 * adds up its rows. One runs at a time.
 */
final class JournalJob {
    static final RowType ALL_COLUMNS = Samples.typeOf(Samples.journal(0, 1).columns());

    private static final AtomicReference<Totals> TOTALS = new AtomicReference<>(Totals.NONE);

    private JournalJob() {}

    /** The options of a table that reads the whole report in one request. */
    static Map<String, String> snapshot(Tenant tenant, Report report) {
        return new HashMap<>(
                Map.of(
                        "url", report.url(),
                        "username", tenant.signIn().username(),
                        "password", tenant.signIn().password()));
    }

    /** The options of a table that reads the report in windows. */
    static Map<String, String> since(LocalDate first, Tenant tenant, Report report) {
        Map<String, String> options = snapshot(tenant, report);
        options.put("cursor.column", "Journal_Date");
        options.put("cursor.start-prompt", "Date_Start");
        options.put("cursor.end-prompt", "Date_End");
        options.put("cursor.start", "coalesce(current_offset(), date(\"" + first + "\"))");
        options.put("cursor.end", "date(\"" + Samples.LAST_DAY + "\")");
        return options;
    }

    static JobClient start(
            Configuration settings, Map<String, String> options, List<String> columns)
            throws Exception {
        Schema.Builder schema = Schema.newBuilder().primaryKey("Journal_ID");
        for (String name : columns) {
            schema.column(
                    name,
                    DataTypes.of(
                            ALL_COLUMNS
                                    .getTypeAt(ALL_COLUMNS.getFieldIndex(name))
                                    .copy(!name.equals("Journal_ID"))));
        }
        TableDescriptor.Builder descriptor =
                TableDescriptor.forConnector("workday").schema(schema.build());
        options.forEach(descriptor::option);

        StreamExecutionEnvironment env = new StreamExecutionEnvironment(settings);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        // Its uids come from its name, which a restored job must find again.
        tables.createTemporaryTable("journal", descriptor.build());
        Table journal = tables.from("journal");
        // As a SQL sink takes them: making Java's own objects of them is no work of the source's.
        Schema internal =
                Schema.newBuilder()
                        .fromRowDataType(
                                DataTypeUtils.toInternalDataType(
                                        journal.getResolvedSchema().toPhysicalRowDataType()))
                        .primaryKey("Journal_ID")
                        .build();
        tables.toChangelogStream(journal, internal, ChangelogMode.upsert())
                .sinkTo((Sink<Row>) context -> new Adder());
        TOTALS.set(Totals.NONE);
        return env.executeAsync("journal");
    }

    /** Of the rows that have reached the sink so far. */
    static Totals totals() {
        return requireNonNull(TOTALS.get());
    }

    private static final class Adder implements SinkWriter<Row> {
        @Override
        public void write(Row row, Context context) {
            TOTALS.accumulateAndGet(
                    Totals.of(
                            row.<StringData>getFieldAs("Journal_ID").toString(),
                            row.<DecimalData>getFieldAs("Amount").toBigDecimal()),
                    Totals::plus);
        }

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public void close() {}
    }
}
