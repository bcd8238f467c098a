package io.github.flinkworkday.connector.update;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Duration;

/** What the {@code deletes.*} options say of sweeps. */
@Internal
public final class SweepOptions implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final SweepOptions NEVER =
            new SweepOptions(/* enabled= */ false, null, null, PurgeRule.Fate.KEEP);

    public final boolean enabled;

    /** Null for a share each day. */
    @Nullable final Duration interval;

    /** Null for {@code all}. */
    @Nullable public final Duration range;

    /** What becomes of absent rows that Workday may have purged. */
    final PurgeRule.Fate purged;

    public SweepOptions(
            @Nullable Duration interval, @Nullable Duration range, PurgeRule.Fate purged) {
        this(/* enabled= */ true, interval, range, purged);
    }

    private SweepOptions(
            boolean enabled,
            @Nullable Duration interval,
            @Nullable Duration range,
            PurgeRule.Fate purged) {
        this.enabled = enabled;
        this.interval = interval;
        this.range = range;
        this.purged = purged;
    }
}
