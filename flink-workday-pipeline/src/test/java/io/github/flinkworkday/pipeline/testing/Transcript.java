package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.pipeline.Listener;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.run.Outcome;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.entry;

/** Collects all that one command tells, in its results, to its listener and in the log. */
final class Transcript extends Handler implements Listener, AutoCloseable {
    // The log manager holds loggers weakly, and would forget their settings.
    private static final Logger LOG = Logger.getLogger("io.github.flinkworkday");

    static {
        LogManager.getLogManager().reset();
        Logger.getLogger("").setLevel(Level.OFF);
        LOG.setLevel(Level.WARNING);
    }

    final List<String> lines = new CopyOnWriteArrayList<>();
    final List<Outcome> outcomes = new ArrayList<>();
    final AtomicInteger tablesEnded = new AtomicInteger();
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final List<String> failures = new CopyOnWriteArrayList<>();
    private ExitStatus status = ExitStatus.DONE;

    Transcript() {
        LOG.addHandler(this);
    }

    void say(String message) {
        messages.add(message);
    }

    void count(ExitStatus ofOnePart) {
        status = status.and(ofOnePart);
    }

    /** The command as a whole has failed. */
    void stopped(ExplainedException failure) {
        errors.add("Error: " + failure.getMessage());
        failures.add(failure.getMessage());
        count(failure.status());
    }

    /** For a command whose results must name each failure themselves. */
    void forgetFailures() {
        errors.clear();
        failures.clear();
    }

    Result result() {
        String told = Stream.concat(messages.stream(), errors.stream()).collect(joining("\n"));
        return new Result(status, told, failures, lines, outcomes);
    }

    @Override
    public void began(int tables) {}

    @Override
    public void started(String table) {}

    @Override
    public void notice(String table, String text) {
        say(table + ": " + text);
    }

    @Override
    public void warning(String table, String text) {
        say("Warning: " + table + ": " + text);
    }

    @Override
    public void progress(String table, double share, long windows, long rows) {}

    @Override
    public void ended(String table, ExplainedException failure) {
        if (failure != null) {
            errors.add("Error: " + table + ": " + failure.getMessage());
            failures.add(failure.getMessage());
        }
        tablesEnded.incrementAndGet();
    }

    @Override
    public void publish(LogRecord entry) {
        say("Warning: " + entry.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        LOG.removeHandler(this);
    }
}
