package io.github.flinkworkday.cli.bundle;

/** A value from a pipeline file, and where it stands. */
public record Setting(String value, Place place) {
    /** Leaves out the value, which may be a password. */
    @Override
    public String toString() {
        return "the setting in " + place;
    }
}
