package io.github.flinkworkday.cli.console;

import javax.annotation.Nullable;

import java.io.IOException;
import java.io.Writer;
import java.util.Optional;

/** Remembers why writing failed, which a {@code PrintWriter} does not tell. */
final class WatchedWriter extends Writer {
    private final Writer target;
    @Nullable private volatile IOException failure;

    WatchedWriter(Writer target) {
        this.target = target;
    }

    Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
        try {
            target.write(text, offset, length);
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    @Override
    public void flush() throws IOException {
        try {
            target.flush();
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        target.close();
    }
}
