package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.incremental.warehouse.Session;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Stands in for the death of a run: after so many SQL statements none gets through, not even one
 * that would clean up. A lake's mirror has statements between any two of its commits. It hangs on
 * the trace that a session logs before each.
 */
public final class KillSwitch extends Handler implements AutoCloseable {
    private final Logger trace = Logger.getLogger(Session.class.getName());
    private final AtomicInteger statements = new AtomicInteger();
    private final int allowed;

    public KillSwitch(int allowed) {
        this.allowed = allowed;
        trace.setUseParentHandlers(false);
        trace.setLevel(Level.FINEST);
        trace.addHandler(this);
    }

    public int statements() {
        return statements.get();
    }

    public boolean hasFired() {
        return statements() > allowed;
    }

    @Override
    public void publish(LogRecord entry) {
        if (entry.getLevel().equals(Level.FINEST) && statements.incrementAndGet() > allowed) {
            throw new IllegalStateException("Killed");
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        trace.removeHandler(this);
        trace.setLevel(null);
        trace.setUseParentHandlers(true);
    }
}
