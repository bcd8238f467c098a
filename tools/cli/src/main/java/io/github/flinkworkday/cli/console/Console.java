package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * Where a command speaks: results on standard output, all else on standard error. On a terminal the
 * last lines of standard error can be a status that is redrawn in place.
 */
public final class Console {
    private static final String CLEAR_LINE = "\r\033[K";

    private static final String LINE_UP = "\033[A";

    private final WatchedWriter results;
    private final PrintWriter out;
    private final PrintWriter err;
    private final int terminalWidth;
    private List<String> status = List.of();
    @Nullable private InstantSource stamps;

    /** The width is 0 when standard error is no terminal. */
    public Console(Writer out, Writer err, int terminalWidth) {
        this.results = new WatchedWriter(out);
        this.out = new PrintWriter(results);
        this.err = new PrintWriter(err);
        this.terminalWidth = terminalWidth;
    }

    public PrintWriter out() {
        return out;
    }

    public PrintWriter err() {
        return err;
    }

    public boolean isTerminal() {
        return terminalWidth > 0;
    }

    /** From now on, each message in a log starts with its time. */
    public synchronized void stampLines(InstantSource clock) {
        stamps = isTerminal() ? null : clock;
    }

    public synchronized void say(String message) {
        String time = stamps == null ? "" : stamps.instant().truncatedTo(ChronoUnit.SECONDS) + " ";
        // Messages quote servers and files, whose control characters must not steer the terminal.
        err.print(
                clearStatus()
                        + time
                        + message.replaceAll("[\\p{Cc}&&[^\\n\\t]]", "")
                        + "\n"
                        + String.join("\n", status));
        err.flush();
    }

    public void warn(String message) {
        say("Warning: " + message);
    }

    public void error(String message) {
        say("Error: " + message);
    }

    /** Replaces the status; no lines remove it. Does nothing without a terminal. */
    public synchronized void status(List<String> lines) {
        if (isTerminal() && !(lines.isEmpty() && status.isEmpty())) {
            String clear = clearStatus();
            // A line that wraps could not be cleared.
            status =
                    lines.stream()
                            .map(
                                    line ->
                                            line.substring(
                                                            0,
                                                            Math.min(
                                                                    line.length(),
                                                                    terminalWidth - 1))
                                                    .replaceAll("\\p{Cc}", " "))
                            .toList();
            err.print(clear + String.join("\n", status));
            err.flush();
        }
    }

    private String clearStatus() {
        return status.isEmpty()
                ? ""
                : CLEAR_LINE + (LINE_UP + CLEAR_LINE).repeat(status.size() - 1);
    }

    /** Fails if results were lost, unless their reader has left, as {@code head} does. */
    public void requireResultsWritten() {
        out.flush();
        String why = results.failure().map(e -> String.valueOf(e.getMessage())).orElse(null);
        if (why != null && !why.equals(brokenPipe())) {
            throw ExplainedException.needsAPerson(
                    "The output is incomplete, since it could not be written: " + why + ".");
        }
    }

    /** Java tells a broken pipe only by the system's message, which is in the user's language. */
    private static String brokenPipe() {
        try {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(1));
            }
            return "";
        } catch (IOException e) {
            return String.valueOf(e.getMessage());
        }
    }

    public void flush() {
        out.flush();
        err.flush();
    }
}
