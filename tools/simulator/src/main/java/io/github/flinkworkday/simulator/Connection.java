package io.github.flinkworkday.simulator;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

import static java.nio.charset.StandardCharsets.UTF_8;

/** One client's socket: reads its requests, and knows when it has gone. */
final class Connection {
    private static final int MAX_HEAD_BYTES = 16 * 1024;
    private static final int MAX_BODY_BYTES = 16 * 1024 * 1024;
    private static final int POLL_MILLIS = 10;

    final OutputStream out;
    private final InputStream in;
    private final Socket transport;
    private final Socket socket;
    private int headBytes;

    /** What follows the answer that is being sent. */
    Closing closing = Closing.NEVER;

    /** Under TLS, {@code socket} is layered over {@code transport}; otherwise they are the same. */
    Connection(Socket transport, Socket socket) throws IOException {
        this.transport = transport;
        this.socket = socket;
        in = new BufferedInputStream(socket.getInputStream());
        // Larger than a body's writes, so that its last bytes wait here until they are flushed.
        out = new BufferedOutputStream(socket.getOutputStream(), 128 * 1024);
    }

    /** Waits for a request to begin. Zero waits for good. */
    void awaitRequest(Duration idleTimeout) throws IOException {
        socket.setSoTimeout((int) Math.min(idleTimeout.toMillis(), Integer.MAX_VALUE));
        in.mark(1);
        if (in.read() < 0) {
            throw new EOFException();
        }
        in.reset();
        socket.setSoTimeout(0);
    }

    Incoming read() throws IOException {
        headBytes = 0;
        String[] start = line().split(" ");
        if (start.length != 3 || !start[2].startsWith("HTTP/1.")) {
            throw new Refusal(
                    400,
                    "This is not an HTTP/1.1 request. A space in the URL must be written as %20.");
        }
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] parts = line.split(":", 2);
            if (parts.length != 2) {
                throw new Refusal(400, "A header has no colon.");
            }
            headers.merge(
                    parts[0].trim(), parts[1].trim(), (first, second) -> first + ", " + second);
        }
        return Incoming.parse(start[0], start[1], headers, body(headers));
    }

    private byte[] body(Map<String, String> headers) throws IOException {
        if ("100-continue".equalsIgnoreCase(headers.get("Expect"))) {
            out.write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(UTF_8));
            out.flush();
        }
        if (!headers.containsKey("Transfer-Encoding")) {
            return bodyPart(headers.getOrDefault("Content-Length", "0"), 10, 0);
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] chunk;
        do {
            headBytes = 0;
            chunk = bodyPart(line(), 16, body.size());
            body.write(chunk);
            line();
        } while (chunk.length > 0);
        return body.toByteArray();
    }

    private byte[] bodyPart(String length, int radix, int alreadyRead) throws IOException {
        if (!length.matches(radix == 10 ? "\\d{1,15}" : "\\p{XDigit}{1,15}")) {
            throw new Refusal(400, "The length of the body is not a number.");
        }
        long size = Long.parseLong(length, radix);
        if (alreadyRead + size > MAX_BODY_BYTES) {
            throw new Refusal(413, "The body is larger than 16 MB.");
        }
        byte[] bytes = in.readNBytes((int) size);
        if (bytes.length < size) {
            throw new EOFException();
        }
        return bytes;
    }

    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            if (headBytes == 0 && next == 0x16) {
                throw new Refusal(400, "This port speaks HTTP, not HTTPS.");
            }
            if (++headBytes > MAX_HEAD_BYTES) {
                throw new Refusal(431, "The URL and headers are larger than 16 KB.");
            }
            line.write(next);
        }
        return line.toString(UTF_8).stripTrailing();
    }

    /** Waits, but throws as soon as the client hangs up. */
    void pause(Duration time) throws IOException {
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toMillis(); left > 0; left = (end - System.nanoTime()) / 1_000_000) {
            watch((int) Math.min(left, Integer.MAX_VALUE));
        }
    }

    void pauseUntil(BooleanSupplier condition) throws IOException {
        while (!condition.getAsBoolean()) {
            watch(POLL_MILLIS);
        }
    }

    private void watch(int millis) throws IOException {
        socket.setSoTimeout(millis);
        try {
            in.mark(1);
            if (in.read() < 0) {
                throw new EOFException();
            }
            // The client has sent its next request early.
            in.reset();
            Thread.sleep(Math.min(millis, POLL_MILLIS));
        } catch (SocketTimeoutException stillThere) {
            return;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException(e);
        } finally {
            socket.setSoTimeout(0);
        }
    }

    /**
     * Reads what the client is still sending, since closing on unread bytes would lose the reply.
     */
    void discardInput() throws IOException {
        socket.shutdownOutput();
        socket.setSoTimeout(1000);
        in.skipNBytes(2L * MAX_BODY_BYTES);
    }

    /** Ends the connection in good order. */
    void close() throws IOException {
        socket.close();
    }

    /** Ends the connection without notice. A reset is an error even where a close would not be. */
    void drop(boolean reset) throws IOException {
        transport.setSoLinger(reset, 0);
        transport.close();
    }
}
