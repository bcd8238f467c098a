package io.github.flinkworkday.incremental.testing;

import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A table of one INT column, 1 to {@link #rows}, that notes each scan and the filters it got. */
public final class CountingConnector implements DynamicTableSourceFactory {
    public static final List<String> SCANS = Collections.synchronizedList(new ArrayList<>());
    public static volatile int rows;

    /** Whether a scan breaks off after its last row. */
    public static volatile boolean fails;

    public static volatile Map<String, String> options;

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        options = context.getCatalogTable().getOptions();
        return new Source("[]");
    }

    @Override
    public String factoryIdentifier() {
        return "counting";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    private static final class Source implements ScanTableSource, SupportsFilterPushDown {
        private String filters;

        Source(String filters) {
            this.filters = filters;
        }

        @Override
        public Result applyFilters(List<ResolvedExpression> given) {
            filters = given.toString();
            return Result.of(given, given);
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return InputFormatProvider.of(new Scan(filters));
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }

        @Override
        public DynamicTableSource copy() {
            return new Source(filters);
        }

        @Override
        public String asSummaryString() {
            return "counting";
        }
    }

    private static final class Scan extends GenericInputFormat<RowData>
            implements NonParallelInput {
        private final String filters;
        private int last;

        Scan(String filters) {
            this.filters = filters;
        }

        @Override
        public void open(GenericInputSplit split) {
            SCANS.add(filters);
        }

        @Override
        public boolean reachedEnd() throws IOException {
            if (last == rows && fails) {
                throw new IOException("The source broke off.");
            }
            return last == rows;
        }

        @Override
        public RowData nextRecord(RowData reuse) {
            return GenericRowData.of(++last);
        }
    }
}
