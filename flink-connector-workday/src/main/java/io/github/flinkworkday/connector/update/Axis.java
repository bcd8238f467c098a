package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Instant;
import java.util.List;

/**
 * A prompt that is sent with each of several values: that of a partition column, or the split
 * prompt.
 */
@Internal
public final class Axis implements Serializable {
    private static final long serialVersionUID = 1L;

    /** For {@link #reread}: every value. */
    public static final int ALL = Integer.MAX_VALUE;

    /** The column that the value fills. Null for the split prompt. */
    @Nullable public final String column;

    public final String prompt;

    /** Whether the values are a series of dates. */
    public final boolean dated;

    /** The column of another table from which a pipeline takes the values. */
    @Nullable public final String valuesFrom;

    /** The column that orders the rows of that table. */
    @Nullable public final String orderBy;

    /** How many of the last values each run of a pipeline reads again. */
    public final int reread;

    /** The values, if the options list them. */
    public final List<String> listed;

    /** Whether the user has said that all values may give the same rows. */
    public final boolean mayRepeat;

    @Nullable private final DateSeries dates;

    public Axis(
            @Nullable String column,
            String prompt,
            List<String> listed,
            @Nullable DateSeries dates,
            @Nullable String valuesFrom,
            @Nullable String orderBy,
            int reread) {
        this.column = column;
        this.prompt = prompt;
        this.listed = List.copyOf(listed);
        this.dates = dates;
        this.dated = dates != null;
        this.valuesFrom = valuesFrom;
        this.orderBy = orderBy;
        this.reread = reread;
        this.mayRepeat = false;
    }

    private Axis(Axis repeating) {
        this.column = repeating.column;
        this.prompt = repeating.prompt;
        this.listed = repeating.listed;
        this.dates = repeating.dates;
        this.dated = repeating.dated;
        this.valuesFrom = repeating.valuesFrom;
        this.orderBy = repeating.orderBy;
        this.reread = repeating.reread;
        this.mayRepeat = true;
    }

    public Axis allowingRepeats() {
        return new Axis(this);
    }

    /** In order, and dates as YYYY-MM-DD. Empty if they come from another table. */
    public List<String> values(Instant now) {
        return dates == null ? listed : dates.on(now);
    }
}
