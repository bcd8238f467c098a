package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Range;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;

import javax.annotation.Nullable;

import java.util.Locale;

/** What a row can tell of where it came from. */
@Internal
public enum Metadata {
    WINDOW_START,
    WINDOW_END,
    FETCHED_AT,
    RAW,
    /** For pipelines only: seen by a sweep past the range's end, so alive but not to be loaded. */
    WAITING;

    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    public DataType type(ReportTable table) {

        switch (this) {
            case FETCHED_AT:
                return DataTypes.TIMESTAMP_LTZ(3);
            case RAW:
                return DataTypes.STRING();
            case WAITING:
                return DataTypes.BOOLEAN();
            default:
                return table.shape.hasTimestampCursor()
                        ? DataTypes.TIMESTAMP_LTZ(3)
                        : DataTypes.DATE();
        }
    }

    /** Not for {@link #RAW}, which is a cell of the row. */
    @Nullable
    Object read(ReportRow row, boolean timestampCursor) {
        if (this == FETCHED_AT) {
            return TimestampData.fromEpochMillis(row.fetchedAtMillis());
        }
        if (this == WAITING) {
            return row.kind() == ReportRow.Kind.WAITING;
        }
        long bound = this == WINDOW_START ? row.window().first : row.window().last;
        if (bound == Range.ALL.first || bound == Range.ALL.last) {
            return null;
        }
        if (timestampCursor) {
            return TimestampData.fromEpochMillis(bound);
        }
        return (int) bound;
    }
}
