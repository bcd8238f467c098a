package io.github.flinkworkday.simulator;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;

/** The bytes of a reply, which can be written any number of times. */
interface Body {
    void writeTo(OutputStream out) throws IOException;

    /** Where a fault breaks in. Without known rows, that is the middle. */
    default long breakOffset(long afterRows, boolean midRow) throws IOException {
        return length(Long.MAX_VALUE) / 2;
    }

    /** The length in bytes, but no more than {@code cap}: counting stops there. */
    default long length(long cap) throws IOException {
        Tripwire counter = new Tripwire(OutputStream.nullOutputStream(), cap, Tripwire.STOP);
        counter.pass(this);
        return counter.count();
    }

    static Body of(byte[] bytes) {
        return out -> new ByteArrayInputStream(bytes).transferTo(out);
    }
}
