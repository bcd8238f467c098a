package io.github.flinkworkday.connector.protocol;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.row.packing.Entries;

import org.apache.flink.annotation.Internal;

import java.util.Map;
import java.util.Optional;

/**
 * Makes single attempts at one source. A {@link RequestFailure} may pass, and the caller decides
 * when to try again; a {@code WorkdayException} will not. Safe for several threads.
 */
@Internal
public interface Connection extends AutoCloseable {
    /** Takes the rows of one window. */
    interface Receiver {
        /** Called before each read of the window, whose rows replace those of the read before. */
        Entries begin();

        /** Called once a read has proved whole. False asks for another. */
        boolean accepts() throws RequestFailure;
    }

    /**
     * The source's fields, or nothing if it does not tell them. An outage is a failure, or a
     * passing fault would turn typed columns into text.
     */
    Optional<SourceSchema> describeFields(Traffic traffic) throws RequestFailure;

    /** As {@link #describeFields}, but the schema also {@link SourceSchema#listsAllPrompts}. */
    Optional<SourceSchema> describePrompts(Traffic traffic) throws RequestFailure;

    /** Reads one window with all its pages, and returns only if it was whole. */
    void read(Map<String, String> prompts, Receiver receiver, Traffic traffic)
            throws RequestFailure;

    /**
     * Reads a window once, for a caller who keeps no row and so needs no proof that none is
     * missing.
     */
    void survey(Map<String, String> prompts, Entries entries, Traffic traffic)
            throws RequestFailure;

    /**
     * The least value of a column, as the source writes it. Nothing if there is none, or only a
     * read can tell.
     */
    default Optional<String> least(String column, Map<String, String> prompts, Traffic traffic)
            throws RequestFailure {
        return Optional.empty();
    }

    /** Aborts what is under way. */
    @Override
    void close();
}
