package io.github.flinkworkday.incremental.destination;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A place that holds tables. It is a value: it keeps nothing open, is equal to another for the same
 * place, and is safe for several threads. Its {@code toString} is fit for messages. Every failure
 * is an {@code IncrementalLoadException}.
 */
@Internal
public interface Destination {
    /** The table as it is now. This creates nothing, not even the destination itself. */
    TableState state(TableName table);

    /**
     * Opens a table, which need not exist yet, to commit to it. It may refuse a second writer at
     * once.
     */
    TableWriter open(TableName table, Clock clock);

    /**
     * Opens a table to compare rows with it, or to rehearse. This creates nothing, and holds up no
     * writer.
     */
    OpenTable read(TableName table);

    /** The tables that have a log, in all schemas. */
    List<TableName> tables();

    /**
     * The marks of a table: all, or those of a dataflow given as {@code name} or {@code name.set}.
     */
    List<Mark> marks(TableName table, @Nullable String dataflow);

    /** The newest commits and overrides of a table. */
    LogEntries log(TableName table, @Nullable String dataflow, int limit);

    /**
     * Moves a mark in either direction, and changes no row.
     *
     * @param value as a person typed it; null to start over
     * @param zone of an instant that has no offset
     */
    void setMark(TableName table, @Nullable String dataflow, @Nullable String value, ZoneId zone);

    /**
     * Opens a ledger, whose name starts with {@code _workday_}. Nothing is asked or created yet.
     *
     * @param version of its format, which is stored with it. A ledger of a newer one is refused,
     *     and one of an older one gains the columns that it lacks.
     */
    Ledger ledger(TableName name, RowType columns, int version);

    /**
     * Joins a table's small files, forgets its versions that are older than it keeps, and deletes
     * the files of that age that no version needs. Empty if there is no such table, or nothing here
     * needs this.
     *
     * @param kept null for the retention that the table's own properties name
     */
    default Optional<Upkeep> maintain(TableName table, @Nullable Duration kept) {
        return Optional.empty();
    }

    /**
     * Those that its tables can have. Known without connecting, so that a refusal can come before
     * any read.
     */
    Set<Feature> features();

    /** Nothing is asked yet. The clock dates its commits. */
    Eraser eraser(Clock clock);

    /** The schema of a name that has none. */
    String defaultSchema();

    /** The form in which two names are equal if this place takes them for the same. */
    String fold(String name);

    /** False if no column can have this name here, since it is too long or is reserved. */
    boolean takesColumnName(String name);

    /** Whether anything is there yet, as far as that is known without connecting. */
    boolean exists();

    /** Whether only jobs in this process can write to it. */
    boolean isLocal();
}
