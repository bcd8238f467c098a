package io.github.flinkworkday.connector.http;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * An HTTP proxy with Basic sign-in, which tunnels or forwards to one port on loopback and nowhere
 * else. It closes the connection after a 407, without saying so.
 */
final class TunnelProxy implements AutoCloseable {
    private final ServerSocket server = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicInteger tunnels = new AtomicInteger();

    TunnelProxy(int target, String credentials) throws IOException {
        String expected =
                "Proxy-Authorization: Basic "
                        + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
        threads.submit(
                () -> {
                    while (true) {
                        Socket client = server.accept();
                        threads.submit(() -> serve(client, target, expected));
                    }
                });
    }

    int port() {
        return server.getLocalPort();
    }

    int tunnels() {
        return tunnels.get();
    }

    private long serve(Socket client, int target, String expected) throws IOException {
        try (client) {
            String head = head(client.getInputStream());
            if (!head.contains(expected)) {
                client.getOutputStream()
                        .write(
                                "HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic realm=\"r\"\r\nContent-Length: 0\r\n\r\n"
                                        .getBytes(UTF_8));
                return 0;
            }
            try (Socket tenant = new Socket(InetAddress.getLoopbackAddress(), target)) {
                tunnels.incrementAndGet();
                if (head.startsWith("CONNECT")) {
                    client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
                } else {
                    tenant.getOutputStream().write(head.getBytes(UTF_8));
                }
                threads.submit(() -> tenant.getInputStream().transferTo(client.getOutputStream()));
                return client.getInputStream().transferTo(tenant.getOutputStream());
            }
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        threads.shutdownNow();
    }

    /** Reads no further than the empty line. */
    private static String head(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            head.append((char) next);
        }
        return head.toString();
    }
}
