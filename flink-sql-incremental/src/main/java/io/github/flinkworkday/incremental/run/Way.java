package io.github.flinkworkday.incremental.run;

import org.apache.flink.annotation.Internal;

/** The words with which a result says how its load went about it. */
@Internal
public final class Way {
    public static final String NOTHING = "nothing changed";
    public static final String CURSOR = "cursor";
    public static final String GROUPS = "changed groups";
    public static final String FULL_REFRESH = "full refresh";
    public static final String WHOLE = "whole";

    private Way() {}

    public static String whole(String reason) {
        return WHOLE + ": " + reason;
    }
}
