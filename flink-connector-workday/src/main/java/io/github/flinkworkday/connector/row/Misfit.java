package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.error.Remedy;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.Set;

/** The first thing that is wrong with a row, and all columns that have something wrong. */
@Internal
public final class Misfit {
    /** The path of the column, as in {@code group.field}. */
    public final String column;

    /** A clause, such as "the column Amount is declared INT, but has the value 'x'". */
    public final String reason;

    /** Null if there is none, or it must not be shown. */
    @Nullable public final String value;

    public final Remedy remedy;
    public final Set<String> columnsAtFault = new HashSet<>();

    public Misfit(String column, String reason, @Nullable String value, Remedy remedy) {
        this.column = column;
        this.reason = reason;
        this.value = value;
        this.remedy = remedy;
        columnsAtFault.add(column);
    }

    /** Whether the row's cell of this column can't be trusted. */
    public boolean spoils(String name) {
        return columnsAtFault.contains(name);
    }
}
