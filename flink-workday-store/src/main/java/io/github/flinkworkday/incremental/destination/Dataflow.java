package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.Objects;

/** One of a table's marks: a dataflow, and a set within it. */
@Internal
public final class Dataflow {
    /** The name of a dataflow or set that was given none. */
    public static final String DEFAULT_NAME = "default";

    /** The only mark of a table with one source. */
    public static final Dataflow DEFAULT = new Dataflow(DEFAULT_NAME, DEFAULT_NAME);

    private final String name;
    private final String set;

    public Dataflow(String name, String set) {
        this.name = name;
        this.set = set;
    }

    public String name() {
        return name;
    }

    public String set() {
        return set;
    }

    /** Whether a person means this one, or all of its dataflow's sets, by the text. */
    public boolean isNamed(String text) {
        return text.equals(name) || text.equals(toString());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Dataflow
                && name.equals(((Dataflow) other).name)
                && set.equals(((Dataflow) other).set);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, set);
    }

    @Override
    public String toString() {
        return name + "." + set;
    }
}
