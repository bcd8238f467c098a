package example;

import io.github.flinkworkday.connector.WorkdaySource;
import io.github.flinkworkday.connector.config.WorkdayOptions;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.types.Row;

import java.math.BigDecimal;
import java.time.LocalDate;

/** Prints a journal, given its URL and first day. */
public final class JournalJob {
    /** A row of the journal. */
    public record Line(String id, LocalDate posted, BigDecimal amount) {
        static Line of(Row row) {
            return new Line(
                    row.getFieldAs("id"), row.getFieldAs("posted"), row.getFieldAs("amount"));
        }

        @Override
        public String toString() {
            return id + " " + posted + " " + amount.stripTrailingZeros().toPlainString();
        }
    }

    private JournalJob() {}

    public static void main(String[] args) throws Exception {
        WorkdaySource<Line> source =
                WorkdaySource.<Line>builder()
                        .setUrl(args[0])
                        .setBasicAuth("isu", "${env:WORKDAY_PASSWORD}")
                        .addColumn("id", DataTypes.STRING())
                        .addColumn("posted", DataTypes.DATE())
                        .addColumn("amount", DataTypes.DECIMAL(18, 2))
                        .setPrimaryKey("id")
                        .setCursor("posted", "From", "To")
                        .setOption(WorkdayOptions.CURSOR_INITIAL_OFFSET, args[1])
                        .setRecordMapper(Line::of, TypeInformation.of(Line.class))
                        .build();

        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.setParallelism(2);
        source.upserts(env, "journal")
                .map(change -> change.getRecord().toString())
                .print()
                .setParallelism(1);
        env.execute();
    }
}
