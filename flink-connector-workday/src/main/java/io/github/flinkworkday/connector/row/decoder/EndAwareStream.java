package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.row.packing.Limits;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Remembers whether its end was reached, which tells a cut document from a malformed one. */
final class EndAwareStream extends FilterInputStream {
    private boolean ended;
    private long allowed = Long.MAX_VALUE;

    EndAwareStream(InputStream in) {
        super(in);
    }

    /** Limits how much more may be read. */
    void allow(long bytes) {
        allowed = bytes;
    }

    boolean ended() {
        return ended;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        ended |= count < 0;
        allowed -= Math.max(0, count);
        if (allowed < 0) {
            throw Limits.exceeded();
        }
        return count;
    }
}
