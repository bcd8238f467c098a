package io.github.flinkworkday.connector.source.enumerator;

import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Instant;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The enumerator's view of time, which tests replace. */
@Internal
public interface Timekeeper extends AutoCloseable {
    /** For "today". */
    Instant now();

    /** For waiting. It runs on even if {@link #now} is held at a date. */
    long millis();

    /** Runs an action in the coordinator's thread, in place of any that is still waiting. */
    void wakeAt(long millis, Runnable action);

    @Override
    void close();

    /** Real time, but for the calendar. */
    final class Real implements Timekeeper {
        private final Clock calendar;
        private final SplitEnumeratorContext<?> context;
        private final ScheduledThreadPoolExecutor timer =
                new ScheduledThreadPoolExecutor(1, new ExecutorThreadFactory("workday-timer"));
        @Nullable private ScheduledFuture<?> waiting;

        public Real(Clock calendar, SplitEnumeratorContext<?> context) {
            this.calendar = calendar;
            this.context = context;
            timer.setRemoveOnCancelPolicy(true);
            // The coordinator may still run a last action after it has closed the enumerator.
            timer.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        }

        @Override
        public Instant now() {
            return calendar.instant();
        }

        @Override
        public long millis() {
            return System.currentTimeMillis();
        }

        @Override
        public void wakeAt(long millis, Runnable action) {
            if (waiting != null) {
                waiting.cancel(false);
            }
            waiting =
                    timer.schedule(
                            () -> context.runInCoordinatorThread(action),
                            millis - millis(),
                            TimeUnit.MILLISECONDS);
        }

        @Override
        public void close() {
            timer.shutdownNow();
        }
    }
}
