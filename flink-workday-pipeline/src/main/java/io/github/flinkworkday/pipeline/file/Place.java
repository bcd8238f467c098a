package io.github.flinkworkday.pipeline.file;

import io.github.flinkworkday.pipeline.error.ExplainedException;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** A line of a file, for messages. */
@Internal
public record Place(String file, int line) {
    public ExplainedException error(String message) {
        return ExplainedException.wrongInput(message).at(toString());
    }

    public ExplainedException error(String format, @Nullable Object... arguments) {
        return error(format.formatted(arguments));
    }

    @Override
    public String toString() {
        return line > 0 ? file + ", line " + line : file;
    }
}
