package io.github.flinkworkday.pipeline.file;

import org.apache.flink.annotation.Internal;

/** A value from a pipeline file, and where it stands. */
@Internal
public record Setting(String value, Place place) {
    /** Leaves out the value, which may be a password. */
    @Override
    public String toString() {
        return "the setting in " + place;
    }
}
