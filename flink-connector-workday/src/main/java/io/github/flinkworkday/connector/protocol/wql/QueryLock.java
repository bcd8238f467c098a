package io.github.flinkworkday.connector.protocol.wql;

import java.util.HashSet;
import java.util.Set;

/**
 * Keeps this process from reading one text twice at once. Workday may cache a result by its text,
 * and one read would then renew it under the other.
 */
final class QueryLock implements AutoCloseable {
    private static final Set<String> HELD = new HashSet<>();

    private final String request;

    private QueryLock(String request) {
        this.request = request;
    }

    static QueryLock on(WqlUrl url, WqlQuery query) {
        String request = url.resource().build() + " " + query;
        synchronized (HELD) {
            try {
                while (!HELD.add(request)) {
                    HELD.wait();
                }
            } catch (InterruptedException e) {
                throw Pages.interrupted();
            }
        }
        return new QueryLock(request);
    }

    @Override
    public void close() {
        synchronized (HELD) {
            HELD.remove(request);
            HELD.notifyAll();
        }
    }
}
