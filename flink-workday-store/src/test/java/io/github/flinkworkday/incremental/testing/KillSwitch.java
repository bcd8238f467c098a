package io.github.flinkworkday.incremental.testing;

import io.github.flinkworkday.incremental.warehouse.Session;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;

import java.util.regex.Pattern;

/**
 * Stands in for the death of a process: from its n-th writing statement on, no statement of this
 * thread reaches the warehouse, those that would clean up included. It hangs on the trace that a
 * session logs before each statement.
 */
public final class KillSwitch extends AbstractAppender implements AutoCloseable {
    private static final Pattern WRITES =
            Pattern.compile("(CREATE|ALTER|DROP|INSERT|UPDATE|DELETE|TRUNCATE) ");

    private final org.apache.logging.log4j.core.Logger logger;
    private final Thread victim = Thread.currentThread();
    private int writesLeft;

    public KillSwitch(int writesAllowed) {
        super("kill", null, null, false, null);
        writesLeft = writesAllowed;
        start();
        Configurator.setLevel(Session.class, Level.TRACE);
        logger = (org.apache.logging.log4j.core.Logger) LogManager.getLogger(Session.class);
        logger.setAdditive(false);
        logger.addAppender(this);
    }

    public boolean hasFired() {
        return writesLeft < 0;
    }

    @Override
    public void append(LogEvent event) {
        if (Thread.currentThread() == victim
                && event.getLevel() == Level.TRACE
                && (hasFired()
                        || (WRITES.matcher(event.getMessage().getFormattedMessage()).lookingAt()
                                && --writesLeft < 0))) {
            throw new IllegalStateException("Killed");
        }
    }

    @Override
    public void close() {
        logger.removeAppender(this);
        Configurator.setLevel(Session.class, Level.OFF);
    }
}
