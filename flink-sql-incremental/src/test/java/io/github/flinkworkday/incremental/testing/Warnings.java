package io.github.flinkworkday.incremental.testing;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Collects the warnings that this library logs while it is open. */
public final class Warnings extends AbstractAppender implements AutoCloseable {
    private static final String LIBRARY = "io.github.flinkworkday.incremental";
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private final Logger logger;
    private final Level before;

    public Warnings() {
        super("warnings", null, null, false, null);
        start();
        logger = (Logger) LogManager.getLogger(LIBRARY);
        before = logger.getLevel();
        Configurator.setLevel(LIBRARY, Level.WARN);
        logger.setAdditive(false);
        logger.addAppender(this);
    }

    /** Those since the last call. */
    public List<String> take() {
        List<String> taken = List.copyOf(messages);
        messages.clear();
        return taken;
    }

    @Override
    public void append(LogEvent event) {
        messages.add(event.getMessage().getFormattedMessage());
    }

    @Override
    public void close() {
        logger.removeAppender(this);
        logger.setAdditive(true);
        Configurator.setLevel(LIBRARY, before);
    }
}
