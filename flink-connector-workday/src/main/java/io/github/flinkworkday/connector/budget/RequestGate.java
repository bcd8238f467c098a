package io.github.flinkworkday.connector.budget;

import io.github.flinkworkday.connector.error.RequestFailure;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

/**
 * Lets the program that runs several reports decide when each request may go. It holds in this
 * process only: a job on a cluster finds no gate, and keeps to its own limits.
 */
@Internal
public interface RequestGate {
    /** Holds nothing back. */
    RequestGate OPEN = forReport -> new Pass() {};

    /**
     * Waits for a turn. It lasts for one attempt at a report or an XSD, with the token that this
     * may take.
     *
     * <p>It fails with a {@code WorkdayException} if the request is not to be made at all.
     */
    Pass enter(boolean forReport) throws InterruptedException;

    /** How many turns can be under way together. */
    default int mostAtOnce() {
        return Integer.MAX_VALUE;
    }

    /** One turn. */
    interface Pass {
        /** Waits until the next HTTP request of this turn may be sent. */
        default void beforeSending() throws InterruptedException {}

        /** That request has its connection, and is on its way. */
        default void sent() {}

        /** The answer proves that the credentials are right. */
        default void accepted() {}

        /**
         * @param failure a {@link RequestFailure} or a {@code WorkdayException}, if there was one
         */
        default void leave(@Nullable Exception failure) {}
    }
}
