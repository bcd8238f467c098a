package io.github.flinkworkday.simulator;

import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Puts one reply on the wire: framed, compressed, and damaged as a fault says. */
final class Transmission {
    private static final byte[] CRLF = {'\r', '\n'};

    private final Connection connection;
    private final Reply reply;
    private final Fault fault;
    private final Faults script;
    private final Framing framing;
    private final boolean gzip;

    Transmission(Connection connection, Reply reply) {
        this(connection, reply, Fault.none(), new Faults(), false);
    }

    Transmission(
            Connection connection, Reply reply, Fault fault, Faults script, boolean gzipAllowed) {
        this.connection = connection;
        this.reply = reply;
        this.fault = fault;
        this.script = script;
        this.framing = fault.framing == null ? reply.framing() : fault.framing;
        this.gzip = gzipAllowed && framing != Framing.CONTENT_LENGTH;
    }

    /**
     * Sends the reply, and says whether the connection can take another request.
     *
     * @param beforeEnd runs before the client can see the reply end, so that a test which has its
     *     response finds the log and the hooks' edits complete
     */
    boolean send(Runnable beforeEnd) throws IOException {
        if (fault.damage == Fault.Damage.STALL_BEFORE_HEADERS) {
            script.stall(connection);
        }
        if (fault.damage == Fault.Damage.DROP_BEFORE_HEADERS) {
            beforeEnd.run();
            connection.drop(false);
            return false;
        }
        long breakAt =
                fault.breaksBody()
                        ? reply.body().breakOffset(fault.afterRows, fault.midRow)
                        : Long.MAX_VALUE;
        writeHead(fault.damage == Fault.Damage.CUT_CLEANLY ? breakAt : Long.MAX_VALUE);
        OutputStream framed = new FramedStream();
        try (OutputStream encoded = gzip ? new QuickGzip(framed) : framed) {
            Tripwire tripwire =
                    new Tripwire(
                            encoded,
                            breakAt,
                            () -> {
                                if (fault.damage != Fault.Damage.STALL_MID_BODY) {
                                    return false;
                                }
                                encoded.flush();
                                script.stall(connection);
                                return true;
                            });
            if (!tripwire.pass(reply.body()) && fault.damage == Fault.Damage.CUT_BY_DROP) {
                beforeEnd.run();
                encoded.flush();
                connection.drop(framing == Framing.UNTIL_CLOSE);
                return false;
            }
        }
        beforeEnd.run();
        if (framing == Framing.CHUNKED) {
            connection.out.write("0\r\n\r\n".getBytes(UTF_8));
        }
        connection.out.flush();
        return framing != Framing.UNTIL_CLOSE;
    }

    private void writeHead(long maxLength) throws IOException {
        StringBuilder head = new StringBuilder("HTTP/1.1 " + reply.status() + " \r\n");
        reply.headers()
                .forEach(
                        (name, value) ->
                                head.append(name).append(": ").append(value).append("\r\n"));
        if (gzip) {
            head.append("Content-Encoding: gzip\r\n");
        }
        if (connection.closing == Closing.ANNOUNCED && framing != Framing.UNTIL_CLOSE) {
            head.append("Connection: close\r\n");
        }
        head.append(
                switch (framing) {
                    case CHUNKED -> "Transfer-Encoding: chunked";
                    case CONTENT_LENGTH -> "Content-Length: " + reply.body().length(maxLength);
                    case UNTIL_CLOSE -> "Connection: close";
                });
        connection.out.write(head.append("\r\n\r\n").toString().getBytes(UTF_8));
    }

    /** The body's way into the connection. Closing it leaves the connection open. */
    private final class FramedStream extends OutputStream {
        @Override
        public void write(int oneByte) throws IOException {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) throws IOException {
            int step = Math.min(fault.trickleBytes, 64 * 1024);
            for (int done = 0; done < length; done += step) {
                if (fault.trickles()) {
                    flush();
                    connection.pause(fault.tricklePause);
                }
                int size = Math.min(step, length - done);
                if (framing == Framing.CHUNKED) {
                    connection.out.write(Integer.toHexString(size).getBytes(UTF_8));
                    connection.out.write(CRLF);
                }
                connection.out.write(bytes, start + done, size);
                if (framing == Framing.CHUNKED) {
                    connection.out.write(CRLF);
                }
            }
        }

        @Override
        public void flush() throws IOException {
            connection.out.flush();
        }
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, 16 * 1024, true);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
