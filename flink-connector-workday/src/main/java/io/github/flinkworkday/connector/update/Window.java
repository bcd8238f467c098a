package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.List;
import java.util.Objects;

/** The units that one request reads, in one partition. */
@Internal
public final class Window {
    /** Why a window is read. State stores the position of each constant. */
    public enum Purpose {
        /** A piece of the update's range. */
        ROWS,
        /**
         * One day known to have rows, which only inclusive prompts return; or a partition, to
         * compare with another.
         */
        PROOF,
        /**
         * A short range that came back empty, asked again a day wider in case exclusive prompts hid
         * its rows.
         */
        SECOND_LOOK,
        /** The end of a sweep, which finds the rows that were edited while it ran. */
        CLOSING,
        /**
         * A day whose proof came back empty, asked wider, and then its whole window: are its rows
         * left out, filtered by another field, or just gone?
         */
        RECHECK;

        /** Whether its rows serve only as evidence about the prompts. */
        boolean isProbe() {
            return this == PROOF || this == RECHECK;
        }

        boolean asksWider() {
            return this == SECOND_LOOK || this == RECHECK;
        }
    }

    public final Purpose purpose;
    public final Range units;

    /** A value for each of the shape's axes. */
    public final List<String> partition;

    public Window(Purpose purpose, Range units, List<String> partition) {
        this.purpose = purpose;
        this.units = units;
        this.partition = partition;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Window
                && ((Window) other).purpose == purpose
                && ((Window) other).units.equals(units)
                && ((Window) other).partition.equals(partition);
    }

    @Override
    public int hashCode() {
        return Objects.hash(purpose.ordinal(), units, partition);
    }

    @Override
    public String toString() {
        return purpose + " " + units + " " + partition;
    }
}
