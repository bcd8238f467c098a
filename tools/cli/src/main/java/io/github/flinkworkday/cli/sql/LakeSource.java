package io.github.flinkworkday.cli.sql;

import io.github.flinkworkday.cli.flink.LakeLibraries;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.IOUtils;

import javax.annotation.Nullable;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;

import static java.util.Objects.requireNonNull;

/** A bounded scan of a lake table, which fetches only the columns needed. */
final class LakeSource
        implements ScanTableSource, SupportsProjectionPushDown, SupportsLimitPushDown {
    private final Address lake;
    private final TableName table;
    private RowType columns;
    private long limit = Long.MAX_VALUE;

    LakeSource(Address lake, TableName table, RowType columns) {
        this.lake = lake;
        this.table = table;
        this.columns = columns;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return InputFormatProvider.of(new Scan(this));
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType type) {
        columns = (RowType) type.getLogicalType();
    }

    @Override
    public void applyLimit(long rows) {
        limit = rows;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    @Override
    public DynamicTableSource copy() {
        LakeSource copy = new LakeSource(lake, table, columns);
        copy.limit = limit;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "lake table " + table;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LakeSource source && identity().equals(source.identity());
    }

    @Override
    public int hashCode() {
        return identity().hashCode();
    }

    private List<Object> identity() {
        return List.of(lake, table, columns, limit);
    }

    /** Holds no class of the lake's libraries, which a job's class loader does not see. */
    private static final class Scan extends GenericInputFormat<RowData>
            implements NonParallelInput {
        private static final long serialVersionUID = 1L;

        private final String location;
        private final String folder;
        private final HashMap<String, String> properties;
        private final TableName table;
        private final RowType columns;
        private final long limit;
        private transient @Nullable CloseableIterator<RowData> rows;
        private transient long read;

        Scan(LakeSource source) {
            this.location = source.lake.location;
            this.folder = source.lake.folder.toString();
            this.properties = new HashMap<>(source.lake.properties);
            this.table = source.table;
            this.columns = source.columns;
            this.limit = source.limit;
        }

        @Override
        public void open(GenericInputSplit split) {
            Address lake = new Address(location, Path.of(folder), null, null, properties);
            rows = LakeLibraries.readerAt(lake).rows(table, columns);
        }

        @Override
        public boolean reachedEnd() {
            return read >= limit || !requireNonNull(rows).hasNext();
        }

        @Override
        public RowData nextRecord(RowData reuse) {
            read++;
            return requireNonNull(rows).next();
        }

        @Override
        public void close() {
            IOUtils.closeQuietly(rows);
            rows = null;
        }
    }
}
