package io.github.flinkworkday.benchmarks;

import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Report;
import io.github.flinkworkday.simulator.SampleReport;
import io.github.flinkworkday.simulator.Tenant;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

import java.time.LocalDate;
import java.util.List;
import java.util.Locale;

/** The simulator's reports, as the benchmarks use them. */
public final class Samples {
    public static final LocalDate LAST_DAY = LocalDate.of(2025, 12, 31);

    private Samples() {}

    /** A tenant that spends no time on compression, since it shares the processors with Flink. */
    public static Tenant tenant() {
        return Tenant.start().gzip(false);
    }

    public static LocalDate firstDay(int years) {
        return LAST_DAY.plusDays(1).minusYears(years);
    }

    /** A payroll journal whose rows are spread evenly over the years up to {@link #LAST_DAY}. */
    public static Report journal(long rows, int years) {
        return SampleReport.payrollJournal()
                .rows(rows)
                .between(firstDay(years), LAST_DAY)
                .generated();
    }

    /** The types that a pipeline gives these columns. */
    public static RowType typeOf(List<Column> columns) {
        return (RowType) row(columns).getLogicalType();
    }

    public static String count(long rows) {
        return String.format(Locale.ROOT, "%,d", rows);
    }

    private static DataType row(List<Column> columns) {
        return DataTypes.ROW(
                columns.stream()
                        .map(column -> DataTypes.FIELD(column.name(), type(column)))
                        .toList());
    }

    private static DataType type(Column column) {
        return switch (column.type()) {
            case TEXT, RICH_TEXT, INSTANCE, MULTI_INSTANCE -> DataTypes.STRING();
            case DECIMAL, MONEY -> DataTypes.DECIMAL(38, 18);
            case BOOLEAN -> DataTypes.BOOLEAN();
            case DATE -> DataTypes.DATE();
            case DATE_TIME -> DataTypes.TIMESTAMP_LTZ(3);
            case GROUP -> DataTypes.ARRAY(row(column.members()));
        };
    }
}
