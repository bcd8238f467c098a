package io.github.flinkworkday.connector.update;

import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.util.Objects;

/** What one update hands to the next. */
@Internal
public final class Progress implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final Progress NONE = new Progress(null, null, false);

    @Nullable public final Point mark;

    /** Where the first update began. Lookbacks and sweeps reach no further. */
    @Nullable public final Point firstStart;

    /**
     * Whether the prompts were seen to include both of their bounds or, of partitions, to be
     * heeded.
     */
    public final boolean promptsProved;

    public Progress(@Nullable Point mark, @Nullable Point firstStart, boolean promptsProved) {
        this.mark = mark;
        this.firstStart = firstStart;
        this.promptsProved = promptsProved;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Progress
                && Objects.equals(mark, ((Progress) other).mark)
                && Objects.equals(firstStart, ((Progress) other).firstStart)
                && promptsProved == ((Progress) other).promptsProved;
    }

    @Override
    public int hashCode() {
        return Objects.hash(mark, firstStart, promptsProved);
    }

    @Override
    public String toString() {
        return "mark " + mark + ", first start " + firstStart + (promptsProved ? ", proved" : "");
    }
}
