package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/** What a commit did. A row that was read but lost to a newer version counts as unchanged. */
@Internal
public final class RowCounts {
    public static final RowCounts NONE = new RowCounts(0, 0, 0, 0, 0);

    private final long read;
    private final long inserted;
    private final long updated;
    private final long unchanged;
    private final long deleted;

    public RowCounts(long read, long inserted, long updated, long unchanged, long deleted) {
        this.read = read;
        this.inserted = inserted;
        this.updated = updated;
        this.unchanged = unchanged;
        this.deleted = deleted;
    }

    /** For a table whose connector does not say what became of the rows. */
    public static RowCounts onlyRead(long read) {
        return new RowCounts(read, 0, 0, 0, 0);
    }

    /** Whether it is known what became of the rows. */
    public boolean isItemized() {
        return read == 0 || inserted + updated + unchanged + deleted > 0;
    }

    public long read() {
        return read;
    }

    public long inserted() {
        return inserted;
    }

    public long updated() {
        return updated;
    }

    public long unchanged() {
        return unchanged;
    }

    public long deleted() {
        return deleted;
    }

    public RowCounts plus(RowCounts other) {
        return new RowCounts(
                read + other.read,
                inserted + other.inserted,
                updated + other.updated,
                unchanged + other.unchanged,
                deleted + other.deleted);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowCounts && toString().equals(other.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return String.format(
                "read %s, inserted %s, updated %s, unchanged %s, deleted %s",
                read, inserted, updated, unchanged, deleted);
    }
}
