package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.io.OutputStream;

/** Passes bytes on, and acts once when they would go past an offset or end there. */
final class Tripwire extends OutputStream {
    /** Says whether the rest of the body follows. */
    interface Action {
        boolean carryOn() throws IOException;
    }

    static final Action STOP = () -> false;

    private final OutputStream out;
    private final long offset;
    private final Action action;
    private long count;
    private boolean tripped;

    Tripwire(OutputStream out, long offset, Action action) {
        this.out = out;
        this.offset = offset;
        this.action = action;
    }

    /** Writes the body, and says whether the action let it through. */
    boolean pass(Body body) throws IOException {
        try {
            body.writeTo(this);
            return true;
        } catch (Stopped e) {
            return false;
        }
    }

    long count() {
        return count;
    }

    @Override
    public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
        int before = tripped ? length : (int) Math.min(length, offset - count);
        out.write(bytes, start, before);
        count += before;
        if (!tripped && count == offset) {
            tripped = true;
            if (!action.carryOn()) {
                throw new Stopped();
            }
            write(bytes, start + before, length - before);
        }
    }

    private static final class Stopped extends IOException {
        private static final long serialVersionUID = 1L;
    }
}
