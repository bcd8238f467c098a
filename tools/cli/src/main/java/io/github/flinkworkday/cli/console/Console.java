package io.github.flinkworkday.cli.console;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;

/**
 * Where a command speaks: results on standard output, all else on standard error. On a terminal the
 * last line of standard error can be a status that is redrawn in place.
 */
public final class Console {
    private static final String CLEAR_LINE = "\r\033[K";

    private final WatchedWriter results;
    private final PrintWriter out;
    private final PrintWriter err;
    private final int terminalWidth;
    private String status = "";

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

    public synchronized void say(String message) {
        if (!status.isEmpty()) {
            err.print(CLEAR_LINE);
        }
        // Messages quote servers and files, whose control characters must not steer the terminal.
        err.print(message.replaceAll("[\\p{Cc}&&[^\\n\\t]]", "") + "\n" + status);
        err.flush();
    }

    public void warn(String message) {
        say("Warning: " + message);
    }

    public void error(String message) {
        say("Error: " + message);
    }

    /** Replaces the status line; an empty text removes it. Does nothing without a terminal. */
    public synchronized void status(String text) {
        if (isTerminal() && !(text.isEmpty() && status.isEmpty())) {
            // A line that wraps could not be cleared.
            status =
                    text.substring(0, Math.min(text.length(), terminalWidth - 1))
                            .replaceAll("\\p{Cc}", " ");
            err.print(CLEAR_LINE + status);
            err.flush();
        }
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
