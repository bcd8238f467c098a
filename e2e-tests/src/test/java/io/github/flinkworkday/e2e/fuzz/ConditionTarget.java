package io.github.flinkworkday.e2e.fuzz;

import io.github.flinkworkday.pipeline.filter.ConditionParser;
import io.github.flinkworkday.pipeline.filter.ConditionTokens;

import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Any text is a {@code row_filter} that becomes Flink SQL, or is refused with the place of its
 * mistake.
 */
public final class ConditionTarget {
    private static final RowType COLUMNS =
            (RowType)
                    LogicalTypeParser.parse(
                            "ROW<Posted DATE, Changed TIMESTAMP_LTZ(3), Amount DECIMAL(9, 2), `Year` STRING, Lines ARRAY<ROW<Memo STRING>>>",
                            ConditionTarget.class.getClassLoader());

    /**
     * Flink's planner is too slow to ask, so each expression is taken to have each of these types
     * in turn.
     */
    private static final List<LogicalType> TYPES =
            List.of(
                    new DateType(),
                    new LocalZonedTimestampType(3),
                    new TimestampType(3),
                    new TimeType(),
                    new DecimalType(9, 2),
                    new BooleanType(),
                    VarCharType.STRING_TYPE);

    private ConditionTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        for (LogicalType type : TYPES) {
            try {
                translate(new String(input, UTF_8), type);
            } catch (ConditionTokens.Mistake refusal) {
                if (refusal.getMessage().isBlank()) {
                    throw refusal;
                }
            }
        }
    }

    static String translate(String condition, LogicalType type) {
        return ConditionParser.toFlinkSql(
                condition, COLUMNS, Instant.EPOCH.atZone(ZoneOffset.UTC), expression -> type);
    }
}
