package io.github.flinkworkday.connector.upsert;

import org.apache.flink.api.common.operators.ProcessingTimeService;

import java.util.concurrent.TimeUnit;

/**
 * Emits what is due in an {@link Outbox}, in steps that let a barrier through.
 *
 * <p>A barrier waits behind the rows in flight, so those must keep moving. While rows come in, each
 * pays for twice its size, which also passes a slow sink's back pressure on to the source. While
 * none do, a timer takes short steps. Flink fires no timer once a job is stopping, so nothing is
 * emitted after its last savepoint.
 */
final class OutboxPace {
    private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Outbox outbox;
    private final ProcessingTimeService clock;
    private long paidBytes;
    private boolean rowsCame;
    private boolean timerSet;

    OutboxPace(Outbox outbox, ProcessingTimeService clock) {
        this.outbox = outbox;
        this.clock = clock;
    }

    void rowCame(int bytes) throws Exception {
        if (!outbox.hasDue()) {
            return;
        }
        rowsCame = true;
        paidBytes += 2L * bytes;
        while (paidBytes > 0 && outbox.hasDue()) {
            paidBytes -= outbox.emitOldest();
        }
    }

    /** To be called whenever more may have become due. */
    void resume() {
        if (!timerSet && outbox.hasDue()) {
            timerSet = true;
            var unused = clock.registerTimer(clock.getCurrentProcessingTime() + 1, time -> step());
        }
    }

    private void step() throws Exception {
        long began = System.nanoTime();
        while (!rowsCame && outbox.hasDue() && System.nanoTime() - began < STEP_NANOS) {
            outbox.emitOldest();
        }
        rowsCame = false;
        timerSet = false;
        resume();
    }
}
