package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.error.Failures;

import org.apache.flink.util.ExceptionUtils;

import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Sends the process's log to a console while a command runs: this project's warnings, or with
 * {@code --verbose} everything down to Flink's INFO.
 */
public final class Logs implements AutoCloseable {
    // The log manager holds loggers weakly, and would forget their levels.
    private static final Logger ROOT = Logger.getLogger("");
    private static final Logger OWN = Logger.getLogger("io.github.flinkworkday");
    private static final Logger TASKS =
            Logger.getLogger("org.apache.flink.runtime.taskmanager.Task");

    private final Handler handler;

    static {
        Arrays.stream(ROOT.getHandlers()).forEach(ROOT::removeHandler);
    }

    private Logs(Handler handler) {
        this.handler = handler;
    }

    public static Logs to(Console console, boolean verbose) {
        ROOT.setLevel(verbose ? Level.INFO : Level.OFF);
        OWN.setLevel(verbose ? Level.FINE : Level.WARNING);
        Logs logs = new Logs(new ConsoleHandler(console, verbose));
        ROOT.addHandler(logs.handler);
        return logs;
    }

    /** Shows why tasks fail. A job that restarts for ever would otherwise do so in silence. */
    public static void showTaskFailures(boolean show) {
        TASKS.setLevel(show && !ROOT.isLoggable(Level.INFO) ? Level.WARNING : null);
    }

    @Override
    public void close() {
        ROOT.removeHandler(handler);
    }

    private static final class ConsoleHandler extends Handler {
        private final Console console;
        private final boolean verbose;

        ConsoleHandler(Console console, boolean verbose) {
            this.console = console;
            this.verbose = verbose;
        }

        @Override
        public void publish(LogRecord entry) {
            Throwable thrown = entry.getThrown();
            if (verbose) {
                console.say(
                        String.format(
                                "%s %s %s: %s%s",
                                entry.getInstant().truncatedTo(ChronoUnit.MILLIS),
                                entry.getLevel(),
                                entry.getLoggerName(),
                                entry.getMessage(),
                                thrown == null
                                        ? ""
                                        : "\n" + ExceptionUtils.stringifyException(thrown)));
            } else if (!TASKS.getName().equals(entry.getLoggerName())) {
                console.warn(entry.getMessage());
            } else if (thrown != null) {
                console.warn("A task failed: " + Failures.explain(thrown).getMessage());
            }
        }

        @Override
        public void flush() {
            console.flush();
        }

        @Override
        public void close() {
            flush();
        }
    }
}
