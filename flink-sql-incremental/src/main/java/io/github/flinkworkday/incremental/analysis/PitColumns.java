package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.LoadOptions;
import io.github.flinkworkday.incremental.definition.PitDefinition;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.incremental.value.Values;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * The columns of a PIT table: the key, {@code pit_time}, and the time of each satellite's version.
 */
@Internal
public final class PitColumns {
    private static final LocalDate BEFORE_ALL_VERSIONS = LocalDate.of(1900, 1, 1);

    public final RowType all;
    public final RowType key;

    /** The type of the satellites' times. */
    public final LogicalType versionType;

    /** The type of {@code pit_time}, which is the snapshots' if there are any. */
    public final LogicalType timeType;

    public PitColumns(LoadDefinition load, PitDefinition pit, SourceTypes types) {
        List<RowType.RowField> fields = new ArrayList<>();
        for (String name : pit.key) {
            List<LogicalType> keys = new ArrayList<>();
            load.feeds.forEach(feed -> keys.add(types.column(feed.source, name).getType()));
            fields.add(new RowType.RowField(name, SourceTypes.common(load.table, "keys", keys)));
        }
        this.key = new RowType(fields);
        List<LogicalType> times = new ArrayList<>();
        pit.satellites.forEach(
                feed -> times.add(types.typeOf(feed.source, LoadOptions.PIT_TIME, pit.time)));
        this.versionType = SourceTypes.common(load.table, "satellites' times", times);
        requireTime(load, LoadOptions.PIT_TIME, versionType);
        if (pit.snapshots == null) {
            this.timeType = versionType;
        } else {
            LogicalType snapshots =
                    SourceTypes.plain(
                            types.column(pit.snapshots.table, pit.snapshots.column).getType());
            requireTime(load, LoadOptions.PIT_SNAPSHOTS, snapshots);
            this.timeType = timeType(snapshots, versionType);
        }
        fields.add(new RowType.RowField(PitDefinition.PIT_TIME, timeType));
        for (Feed satellite : pit.satellites) {
            fields.add(new RowType.RowField(pointerTo(satellite), versionType));
        }
        if (fields.stream().map(RowType.RowField::getName).distinct().count() < fields.size()) {
            throw invalid(
                    "Two columns of %s would have the same name. Rename the key or a satellite, through a view.",
                    load.table);
        }
        this.all = new RowType(fields);
    }

    public static String pointerTo(Feed satellite) {
        return satellite.dataflow.name() + "_time";
    }

    /** What a satellite's column holds where it had no version. */
    public static Object noVersion(LogicalType type) {
        return Values.parse(type, BEFORE_ALL_VERSIONS.toString(), ZoneOffset.UTC);
    }

    public void checkStored(LoadDefinition load, RowType stored) {
        for (RowType.RowField column : all.getFields()) {
            int index = stored.getFieldIndex(column.getName());
            if (index < 0 || !Widening.holds(stored.getTypeAt(index), column.getType())) {
                throw invalid(
                        "%s needs a column '%s' of type %s for what its sources now give. Drop the table, and create it again.",
                        load.table, column.getName(), column.getType());
            }
        }
    }

    /**
     * A snapshot on a date takes in that whole day. One at a time must not have a later version cut
     * down to it.
     */
    private static LogicalType timeType(LogicalType snapshots, LogicalType versions) {
        if (snapshots.is(LogicalTypeRoot.DATE) || versions.is(LogicalTypeRoot.DATE)) {
            return snapshots;
        }
        int precision =
                Math.max(
                        LogicalTypeChecks.getPrecision(snapshots),
                        LogicalTypeChecks.getPrecision(versions));
        return snapshots.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
                ? new TimestampType(precision)
                : new LocalZonedTimestampType(precision);
    }

    private static void requireTime(LoadDefinition load, ConfigOption<?> option, LogicalType type) {
        if (!type.is(LogicalTypeRoot.DATE) && !type.is(LogicalTypeFamily.TIMESTAMP)) {
            throw invalid(
                    "'%s' of %s has type %s. It must be a date or a timestamp.",
                    option.key(), load.table, type);
        }
    }
}
