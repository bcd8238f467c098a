package io.github.flinkworkday.connector.testing;

import org.apache.flink.util.ExceptionUtils;

import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Collects what is logged under a name while it is open, with stack traces. */
public final class LogCapture implements AutoCloseable {
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final LoggerContext context = (LoggerContext) LogManager.getContext(false);
    private final String name;

    public LogCapture(String name, Level level) {
        this.name = name;
        AbstractAppender appender =
                new AbstractAppender("capture", null, null, true, Property.EMPTY_ARRAY) {
                    @Override
                    public void append(LogEvent event) {
                        lines.add(
                                event.getMessage().getFormattedMessage()
                                        + (event.getThrown() == null
                                                ? ""
                                                : ExceptionUtils.stringifyException(
                                                        event.getThrown())));
                    }
                };
        appender.start();
        LoggerConfig logger = new LoggerConfig(name, level, true);
        logger.addAppender(appender, level, null);
        context.getConfiguration().addLogger(name, logger);
        context.updateLoggers();
    }

    public static LogCapture ofConnector() {
        return new LogCapture("io.github.flinkworkday", Level.INFO);
    }

    public List<String> lines(String containing) {
        return lines.stream().filter(line -> line.contains(containing)).toList();
    }

    @Override
    public void close() {
        context.getConfiguration().removeLogger(name);
        context.updateLoggers();
    }
}
