package io.github.flinkworkday.connector.protocol;

import io.github.flinkworkday.connector.http.Endpoint;

import org.apache.flink.annotation.Internal;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/** Asks a source outside a job, so that an interrupt ends the wait. */
@Internal
public final class Blocking {
    private Blocking() {}

    /** A blocked read ignores interrupts, so it gets a thread of its own, and closing aborts it. */
    public static <T> T call(Protocol protocol, Endpoint endpoint, Function<Connection, T> work) {
        try (Connection connection = protocol.connect(endpoint)) {
            return call(() -> work.apply(connection));
        }
    }

    /** The caller closes what the work uses. */
    public static <T> T call(Callable<T> work) {
        FutureTask<T> answer = new FutureTask<>(work);
        new Thread(answer, "inspect-report").start();
        try {
            return answer.get();
        } catch (InterruptedException e) {
            answer.cancel(/* mayInterruptIfRunning= */ true);
            throw new IllegalStateException("Interrupted while waiting for Workday.", e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException
                    ? (RuntimeException) e.getCause()
                    : new IllegalStateException(e.getCause());
        }
    }
}
