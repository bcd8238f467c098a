package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.budget.Attempts;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.RequestFailure.Reason;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Body;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.decoder.WqlPage;
import io.github.flinkworkday.connector.row.decoder.WqlRows;

import org.apache.flink.util.concurrent.ExecutorThreadFactory;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * One read of all pages of a query. Workday may run the query anew for any page without saying so,
 * and rows may shift between runs. So each page must have the total of the first, and begin with
 * the last row of the page before.
 */
final class Pages {
    /** Pages wait in the heap, so a small heap takes small ones. */
    static final int MOST_BYTES = (int) Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 32);

    /** Kibibytes for the pages that all reads of this process ask for beyond their next. */
    private static final Semaphore ROOM =
            new Semaphore((int) (Runtime.getRuntime().maxMemory() / 4 >> 10));

    /** A page that was larger than may be held. */
    static final class TooWide extends RuntimeException {
        private static final long serialVersionUID = 1L;

        TooWide() {
            super(null, null, false, false);
        }
    }

    private final WqlClient client;
    private final WqlQuery query;
    private final Traffic traffic;

    private boolean areSeveral;
    private volatile int atOnce;
    private volatile Optional<Instant> answeredAt = Optional.empty();

    Pages(WqlClient client, WqlQuery query, Traffic traffic) {
        this.client = client;
        this.query = query;
        this.traffic = traffic;
        this.atOnce = traffic.mostAtOnce;
    }

    /** Runs the query. */
    WqlPage first(int limit) throws RequestFailure {
        WqlPage page = fetch(0, limit);
        // A result of just the most rows may have been cut to that.
        if (page.total() >= WqlClient.MOST_ROWS) {
            throw new RequestFailure(
                    Reason.TOO_LARGE,
                    "the result has a million rows or more, at which Workday stops");
        }
        if (page.rows() > page.total()
                || page.rows() < Math.min(page.total(), Math.min(limit, 2))) {
            throw inconsistent(
                    "its first page has " + page.rows() + " of " + page.total() + " rows");
        }
        areSeveral = page.rows() < page.total();
        return page;
    }

    /** By the tenant's clock, if it told. */
    Optional<Instant> answeredAt() {
        return answeredAt;
    }

    /** Hands over the rows of all pages, and returns their hashes. */
    long[] readAll(int limit, WqlRows rows) throws RequestFailure {
        WqlPage page = first(limit);
        int total = (int) page.total();
        // A tenant may send fewer rows than it was asked for.
        int size = page.rows();
        // A page is copied once while it arrives.
        int roomForOne = 1 + (2 * page.bytes() >> 10);
        long[] hashes = new long[total];
        Deque<Future<WqlPage>> ahead = new ArrayDeque<>();
        ExecutorService threads =
                Executors.newCachedThreadPool(new ExecutorThreadFactory("workday-page"));
        int mostAhead = 1;
        try {
            for (int asked = size, read = 0; ; ) {
                while (asked < total && mostAhead < atOnce && ROOM.tryAcquire(roomForOne)) {
                    mostAhead++;
                }
                for (;
                        asked < total && ahead.size() < Math.min(mostAhead, atOnce);
                        asked += size - 1) {
                    int offset = asked - 1;
                    ahead.add(threads.submit(() -> later(offset, size)));
                }
                int repeated = read == 0 ? 0 : 1;
                page.decode(repeated, rows);
                for (int row = repeated; row < page.rows(); row++) {
                    hashes[read++] = page.hashOf(row);
                }
                if (read == total) {
                    return hashes;
                }
                page = await(ahead.remove());
                requireNext(page, total, Math.min(size, total - read + 1), hashes[read - 1]);
            }
        } finally {
            stop(threads);
            ROOM.release((mostAhead - 1) * roomForOne);
        }
    }

    /** Whether the result is longer than its first page. */
    boolean areSeveral() {
        return areSeveral;
    }

    /** Another attempt may have more luck, and a smaller window has fewer pages. */
    static RequestFailure inconsistent(String why) {
        return new RequestFailure(
                Reason.SERVER_ERROR, "the pages are not of one result, since " + why);
    }

    private static void requireNext(WqlPage page, int total, int rows, long lastRow)
            throws RequestFailure {
        if (page.total() != total) {
            throw inconsistent("its total went from " + total + " to " + page.total());
        } else if (page.rows() != rows) {
            throw inconsistent("a page has " + page.rows() + " rows in place of " + rows);
        } else if (page.hashOf(0) != lastRow) {
            throw inconsistent("its rows shifted between two pages");
        }
    }

    /**
     * A later page is asked for again by itself, or a long result would seldom get through: for as
     * long as Workday only asks for patience, and otherwise once.
     */
    private WqlPage later(int offset, int limit) throws RequestFailure {
        Attempts attempts = new Attempts(client.retries(), new Random());
        int repeatsLeft = 1;
        while (true) {
            try {
                return fetch(offset, limit);
            } catch (RequestFailure failure) {
                boolean mayPassAtOnce =
                        failure.reason == Reason.BROKEN || failure.reason == Reason.SERVER_ERROR;
                if (failure.reason == Reason.THROTTLED) {
                    atOnce = 1;
                } else if (!mayPassAtOnce || repeatsLeft-- == 0) {
                    throw failure;
                }
                pause(attempts, failure);
            }
        }
    }

    private void pause(Attempts attempts, RequestFailure failure) {
        try {
            Attempts.pause(
                    attempts.delayAfter(
                            failure,
                            "a page of " + query.dataSource(),
                            System.currentTimeMillis()));
        } catch (WorkdayException e) {
            throw Wql.withQueryRemedy(e);
        }
    }

    private WqlPage fetch(int offset, int limit) throws RequestFailure {
        return client.run(query, offset, limit, traffic, this::pageIn);
    }

    private WqlPage pageIn(Body body) throws IOException {
        answeredAt = body.sentAt();
        try {
            byte[] json = body.readNBytes(MOST_BYTES + 1);
            if (json.length > MOST_BYTES) {
                throw new TooWide();
            }
            return WqlPage.of(json);
        } finally {
            traffic.countBytes(body.bytesReceived());
        }
    }

    private static WqlPage await(Future<WqlPage> page) throws RequestFailure {
        try {
            return page.get();
        } catch (InterruptedException e) {
            throw interrupted();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RequestFailure) {
                throw (RequestFailure) e.getCause();
            }
            throw e.getCause() instanceof RuntimeException
                    ? (RuntimeException) e.getCause()
                    : new IllegalStateException(e.getCause());
        }
    }

    /** The window's turn ends with this read, so no request may outlast it. */
    private static void stop(ExecutorService threads) {
        threads.shutdownNow();
        try {
            threads.awaitTermination(Long.MAX_VALUE, TimeUnit.MILLISECONDS);
        } catch (InterruptedException closing) {
            // Whoever interrupts a read closes its connection, which aborts the requests.
            Thread.currentThread().interrupt();
        }
    }

    static WorkdayException interrupted() {
        Thread.currentThread().interrupt();
        return Errors.of(
                WorkdayException.Kind.UNAVAILABLE, "Interrupted while waiting for Workday.");
    }
}
