package io.github.flinkworkday.lakehouse.format;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.NameMapping;

import javax.annotation.Nullable;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One version of a table. Both formats describe columns with Iceberg's types. */
@Internal
public interface TableVersion {
    /** Whether the notes are known to belong to these rows. */
    @Internal
    enum Proof {
        PROVEN,
        /** Others have committed since, and it can't be told whether one of them rolled back. */
        UNPROVEN,
        /** The rows were rolled back, and their own notes are gone. */
        DISPROVEN
    }

    boolean exists();

    /** Throws if the table uses a feature that commits would not honour. */
    void requireSupported() throws IOException;

    Schema schema();

    /** The same columns, with the narrow integers that only Delta has. */
    RowType columns();

    /** Finds the fields of data files that have no ids. */
    NameMapping nameMapping();

    List<StoredFile> files() throws IOException;

    /**
     * What {@link Stamp#notes} or {@link Stamp#briefNotes} was for these rows; null if we never
     * committed.
     */
    @Nullable
    String notes();

    Proof proof();

    /** Whether our properties have fallen behind, so that even a commit without news is of use. */
    boolean needsMending() throws IOException;

    /**
     * Where its files are. Some catalogs tell only of a table that exists, so this may create an
     * empty one, which counts as none.
     */
    Storage storage();

    /**
     * Begins the next version, with these columns, which {@link LakeTypes#storedAs} has given. A
     * table that needs a catalog is created here, and counts as none until the commit.
     *
     * @param renames the new names of stored columns
     */
    Change change(RowType columns, Map<String, String> renames);

    /**
     * Forgets the versions that are no longer kept. The result tells, by its path within the
     * table's folder and the time of its writing, a file that no version needs.
     */
    BiPredicate<String, Instant> expire(Retention retention) throws IOException;

    /**
     * Drops the entries of removed files, with their bounds, that later versions would carry along.
     */
    default void dropRemovedEntries() {}

    /**
     * Forgets all earlier versions at once, whatever the table's retention. The result tells, by
     * its path within the table's folder, a file that this version does not need.
     *
     * @param left takes a sentence for each thing that keeps old files alive
     */
    Predicate<String> forgetPast(Consumer<String> left) throws IOException;
}
