package io.github.flinkworkday.connector.upsert;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.ReadRules;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.PackedRow;
import io.github.flinkworkday.connector.format.RowLayout;
import io.github.flinkworkday.connector.source.ControlMessages;
import io.github.flinkworkday.connector.source.ReportRow;
import io.github.flinkworkday.connector.source.UpdateEnd;

import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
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
    private final RowLayout layout;
    private final ReadRules rules;
    private final ValueStateDescriptor<byte[]> descriptor =
            new ValueStateDescriptor<>("versions", BytePrimitiveArraySerializer.INSTANCE);

    private transient ValueState<byte[]> state;
    private transient InternalTimerService<VoidNamespace> timers;
    private transient StoredLayouts layouts;
    private transient Counter deleted;
    private transient long run;

    /** Not in state: after a failure the enumerator repeats a sweep rather than trust it. */
    private transient NavigableMap<Long, UpdateEnd> sweepEnds;

    UpsertOperator(String name, ReportTable table, boolean retracts) {
        this.retracts = retracts;
        this.table = name;
        this.correctable = table.layout.cursor == null || table.layout.isOrderedByCursor();
        this.deletes = table.deletes();
        this.maxDeleteShare = table.maxDeleteShare;
        this.layout = table.layout;
        this.rules = table.rules;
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
        ListState<byte[]> storedLayouts =
                getOperatorStateBackend()
                        .getUnionListState(
                                new ListStateDescriptor<>(
                                        "layouts", BytePrimitiveArraySerializer.INSTANCE));
        layouts = new StoredLayouts(layout, storedLayouts.get());
        storedLayouts.update(layouts.toBytes());
        timers = getInternalTimerService("corrections", VoidNamespaceSerializer.INSTANCE, this);
        deleted = getMetricGroup().addGroup("workday").counter("deletedRows");
        run = new SecureRandom().nextLong();
        sweepEnds = new TreeMap<>();
    }

    @Override
    public void processElement(StreamRecord<byte[]> element) throws IOException {
        if (ControlMessages.isSweepEnd(element.getValue())) {
            UpdateEnd end = ControlMessages.readSweepEnd(element.getValue());
            sweepEnds.put(end.update, end);
            return;
        }
        ReportRow row = new ReportRow(element.getValue());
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
        } else {
            // A sweep saw this key past the range's end. Its first row may still be on its way from
            // another reader, and must not be taken for gone.
            timers.registerEventTimeTimer(VoidNamespace.INSTANCE, row.update());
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
        Map<Long, UpdateEnd> complete = sweepEnds.headMap(watermark.getTimestamp(), true);
        for (UpdateEnd sweepEnd : complete.values()) {
            deleteMissing(sweepEnd);
        }
        complete.clear();
    }

    /** Fires when an update that showed this key is complete. */
    @Override
    public void onEventTime(InternalTimer<String, VoidNamespace> timer) throws IOException {
        byte[] stored = state.value();
        if (stored != null) {
            KeyState key = KeyState.fromBytes(stored);
            ReportRow before = key.winner();
            key.markSeenIn(timer.getTimestamp());
            // A sweep whose own watermark never came was cut short, and is made again.
            key.dropCorrectionIf(row -> deletes && row.update() < timers.currentWatermark());
            boolean corrected = key.settle(timer.getTimestamp(), run);
            if (corrected && !correctable) {
                throw Errors.failingJob(lostSequence(key.winner(), before));
            }
            store(key, before, corrected);
        }
    }

    private WorkdayException lostSequence(ReportRow row, ReportRow before) {
        byte[] values = layouts.upToDate(row).copyOfRow();
        return Errors.data(
                "The row of %s with %s no longer has a value for %s, which 'sequence-by' names, so none of its edits would be loaded. Give it one in Workday, or check that the report has that field and that the user may see it. Then restore with a new 'cursor.rewind-to', or empty the sink and start without state.",
                table,
                new PackedRow(layout).pointTo(values, values.length).describeKey(),
                layout.sequence.get(Math.max(0, row.lostSequenceColumn(before))));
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
            emit(before.as(ReportRow.Kind.RETRACTED));
        }
        emit(retracts && before == null ? key.winner().as(ReportRow.Kind.INSERTED) : key.winner());
    }

    private void emit(ReportRow row) {
        output.collect(new StreamRecord<>(layouts.upToDate(row).bytes));
    }

    private void deleteMissing(UpdateEnd sweepEnd) throws Exception {
        DeleteGuard guard = new DeleteGuard(sweepEnd, rules, layout);
        forEachKey((id, value) -> guard.count(KeyState.fromBytes(value.value())));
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
                    if (guard.isGone(key)) {
                        value.clear();
                        emit(key.winner().as(ReportRow.Kind.DELETED));
                    }
                });
        deleted.inc(missing);
        LOGGER.info("{}: update {} deleted {} rows.", table, sweepEnd.update, missing);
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
