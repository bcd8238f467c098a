package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.response.SpooledResponse;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

import java.io.IOException;
import java.util.Comparator;

/**
 * Leaves one row for each key of a batch job, where a key's last timer fires after its last row.
 */
final class GreatestVersion extends KeyedProcessFunction<String, byte[], byte[]> {
    private static final long serialVersionUID = 1L;
    private static final Comparator<ReportRow> ORDER =
            ((Comparator<ReportRow>) ReportRow::compareSequence)
                    .thenComparingLong(ReportRow::fetchedAtMillis);

    private final RowLayout layout;
    private final boolean refusesContradictions;

    private transient ValueState<byte[]> greatest;

    GreatestVersion(ReportTable table) {
        this.layout = table.layout;
        this.refusesContradictions = table.refusesContradictions();
    }

    @Override
    public void open(OpenContext context) {
        greatest =
                getRuntimeContext()
                        .getState(
                                new ValueStateDescriptor<>(
                                        "greatest", BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public void processElement(byte[] row, Context context, Collector<byte[]> out)
            throws IOException {
        byte[] stored = greatest.value();
        if (stored == null) {
            context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
        } else if (refusesContradictions && new ReportRow(row).contradicts(new ReportRow(stored))) {
            throw Errors.failingJob(SpooledResponse.duplicateKey(new ReportRow(row), layout));
        }
        if (stored == null || ORDER.compare(new ReportRow(row), new ReportRow(stored)) > 0) {
            greatest.update(row);
        }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<byte[]> out)
            throws IOException {
        out.collect(greatest.value());
        greatest.clear();
    }
}
