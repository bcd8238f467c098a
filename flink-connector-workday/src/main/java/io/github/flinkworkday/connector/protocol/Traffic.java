package io.github.flinkworkday.connector.protocol;

import org.apache.flink.annotation.Internal;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What an attempt has cost, whether or not it failed. */
@Internal
public final class Traffic {
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicInteger requests = new AtomicInteger();

    public void countRequest() {
        requests.incrementAndGet();
    }

    public void countBytes(long received) {
        bytes.addAndGet(received);
    }

    public int requests() {
        return requests.get();
    }

    public long bytes() {
        return bytes.get();
    }
}
