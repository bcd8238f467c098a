package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.source.ReportRow;

import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.KeyedStateFunction;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Turns the rows of a streaming source into upserts and deletes.
 *
 * <p>Each reader follows the rows of an update with a watermark that is the update's number. Flink
 * passes on the least of all readers' watermarks, so when one arrives here, no row of that update
 * is still on its way. These watermarks are not times, and go no further.
 */
final class UpsertOperator extends AbstractStreamOperator<byte[]>
        implements OneInputStreamOperator<byte[], byte[]>, Triggerable<String, VoidNamespace> {
    private static final long serialVersionUID = 1L;
    private static final Logger LOGGER = LoggerFactory.getLogger(UpsertOperator.class);

    private final String table;
    private final boolean correctable;
    private final boolean deletes;
    private final boolean retracts;
    private final double maxDeleteShare;
    private final long layout;
    private final ValueStateDescriptor<byte[]> descriptor =
            new ValueStateDescriptor<>("versions", BytePrimitiveArraySerializer.INSTANCE);

    private transient ValueState<byte[]> state;
    private transient InternalTimerService<VoidNamespace> timers;
    private transient Counter deleted;
    private transient long run;

    /** Not in state: after a failure the enumerator repeats a sweep rather than trust it. */
    private transient NavigableMap<Long, ReportRow> sweepEnds;

    UpsertOperator(String name, ReportTable table, boolean retracts) {
        this.retracts = retracts;
        this.table = name;
        this.correctable = table.layout.cursor == null || table.layout.isOrderedByCursor();
        this.deletes = table.deletes();
        this.maxDeleteShare = table.maxDeleteShare;
        this.layout = table.layout.fingerprint();
    }

    @Override
    public void open() throws Exception {
        super.open();
        if (deletes && getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks() > 1) {
            throw Errors.failingJob(
                    Errors.settings(
                            "The keyed step of %s must run at parallelism 1, so that 'deletes.max-share' counts all keys. Exclude it from autoscaling and from parallelism overrides.",
                            table));
        }
        state = getPartitionedState(descriptor);
        timers = getInternalTimerService("corrections", VoidNamespaceSerializer.INSTANCE, this);
        deleted = getMetricGroup().addGroup("workday").counter("deletedRows");
        run = new SecureRandom().nextLong();
        sweepEnds = new TreeMap<>();
    }

    @Override
    public void processElement(StreamRecord<byte[]> element) throws IOException {
        ReportRow row = new ReportRow(element.getValue());
        if (row.kind() == ReportRow.Kind.SWEEP_END) {
            sweepEnds.put(row.update(), row);
            return;
        }
        byte[] stored = state.value();
        if (stored != null) {
            KeyState key = KeyState.fromBytes(stored);
            ReportRow before = key.winner();
            store(key, before, key.offer(row, correctable, run));
            key.awaitedUpdate()
                    .ifPresent(
                            update ->
                                    timers.registerEventTimeTimer(VoidNamespace.INSTANCE, update));
        } else if (row.kind() == ReportRow.Kind.ROW) {
            store(new KeyState(row, run), null, true);
        }
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        if (watermark.getTimestamp() == Long.MAX_VALUE) {
            // The end of input, or a drain, which can come in the middle of an update.
            output.emitWatermark(watermark);
            return;
        }
        getTimeServiceManager().orElseThrow().advanceWatermark(watermark);
        Map<Long, ReportRow> complete = sweepEnds.headMap(watermark.getTimestamp(), true);
        for (ReportRow sweepEnd : complete.values()) {
            deleteMissing(sweepEnd);
        }
        complete.clear();
    }

    @Override
    public void onEventTime(InternalTimer<String, VoidNamespace> timer) throws IOException {
        byte[] stored = state.value();
        if (stored != null) {
            KeyState key = KeyState.fromBytes(stored);
            ReportRow before = key.winner();
            // A sweep whose own watermark never came was cut short, and is made again.
            key.dropCorrectionIf(
                    row ->
                            row.layout() != layout
                                    || (deletes && row.update() < timers.currentWatermark()));
            store(key, before, key.settle(timer.getTimestamp(), run));
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<String, VoidNamespace> timer) {
        throw new IllegalStateException("No such timer is ever set");
    }

    private void store(KeyState key, @Nullable ReportRow before, boolean emit) throws IOException {
        state.update(key.toBytes());
        if (!emit) {
            return;
        }
        if (retracts && before != null) {
            output.collect(new StreamRecord<>(before.as(ReportRow.Kind.RETRACTED).bytes));
        }
        ReportRow after =
                retracts && before == null
                        ? key.winner().as(ReportRow.Kind.INSERTED)
                        : key.winner();
        output.collect(new StreamRecord<>(after.bytes));
    }

    private void deleteMissing(ReportRow sweepEnd) throws Exception {
        DeleteGuard guard = new DeleteGuard();
        forEachKey((id, value) -> guard.count(KeyState.fromBytes(value.value()), sweepEnd));
        long missing;
        try {
            missing = guard.check(table, maxDeleteShare);
        } catch (WorkdayException e) {
            throw Errors.failingJob(e);
        }
        if (missing == 0) {
            return;
        }
        forEachKey(
                (id, value) -> {
                    KeyState key = KeyState.fromBytes(value.value());
                    if (key.isMissingFrom(sweepEnd)) {
                        value.clear();
                        output.collect(new StreamRecord<>(key.winner().asDeleted().bytes));
                    }
                });
        deleted.inc(missing);
        LOGGER.info("{}: update {} deleted {} rows.", table, sweepEnd.update(), missing);
    }

    private void forEachKey(KeyedStateFunction<String, ValueState<byte[]>> action)
            throws Exception {
        this.<String>getKeyedStateBackend()
                .applyToAllKeys(
                        VoidNamespace.INSTANCE,
                        VoidNamespaceSerializer.INSTANCE,
                        descriptor,
                        action);
    }
}
