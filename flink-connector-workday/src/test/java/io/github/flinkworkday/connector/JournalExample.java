package io.github.flinkworkday.connector;

import io.github.flinkworkday.connector.config.WorkdayOptions;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Map;

/** The DataStream example of the manual. */
final class JournalExample {
    private JournalExample() {}

    public record Line(String id, LocalDate date, BigDecimal amount) {}

    static DataStream<Change<Line>> journals(
            StreamExecutionEnvironment env, String url, String password) {
        WorkdaySource<Line> source =
                WorkdaySource.<Line>builder()
                        .setUrl(url)
                        .setBasicAuth("isu", password)
                        .addColumn("Journal_ID", DataTypes.STRING())
                        .addColumn("Journal_Date", DataTypes.DATE())
                        .addColumn("Amount", DataTypes.DECIMAL(18, 2))
                        .setPrimaryKey("Journal_ID")
                        .setCursor("Journal_Date", "Date_Start", "Date_End")
                        .setOption(WorkdayOptions.CURSOR_INITIAL_OFFSET, "2025-01-01")
                        .setOption(WorkdayOptions.SCAN_POLL_INTERVAL, Duration.ofMinutes(15))
                        .setRecordMapper(
                                row ->
                                        new Line(
                                                row.getFieldAs("Journal_ID"),
                                                row.getFieldAs("Journal_Date"),
                                                row.getFieldAs("Amount")),
                                Types.POJO(
                                        Line.class,
                                        Map.of(
                                                "id",
                                                Types.STRING,
                                                "date",
                                                Types.LOCAL_DATE,
                                                "amount",
                                                Types.BIG_DEC)))
                        .build();
        DataStream<Change<Line>> changes = source.upserts(env, "journals");
        return changes;
    }
}
