package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;
import javax.net.ssl.SSLContext;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An HTTP/1.1 server with a daemon thread for each connection. The JDK's own server can't be told
 * where and how to break a response, nor see that a waiting client has gone.
 */
final class LoopbackServer implements AutoCloseable {
    /** Answers one request, and says whether the connection can take another. */
    interface Handler {
        boolean handle(Incoming request, Connection connection) throws IOException;
    }

    static final String HOST = "127.0.0.1";

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    @Nullable private final SSLContext tls;
    @Nullable private volatile Thread acceptor;

    volatile Closing closing = Closing.NEVER;
    volatile Duration idleTimeout = Duration.ZERO;

    LoopbackServer(int port, @Nullable SSLContext tls) {
        this.tls = tls;
        try {
            listener = new ServerSocket(port, 256, InetAddress.getByName(HOST));
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Can't listen on port "
                            + port
                            + " ("
                            + e.getMessage()
                            + "). Choose another, or 0 for any free one.",
                    e);
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    int openConnections() {
        return sockets.size();
    }

    void start(Handler handler) {
        acceptor = daemon("accept", () -> accept(handler));
    }

    private void accept(Handler handler) {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                sockets.add(socket);
                daemon("connection", () -> serve(socket, handler));
            } catch (IOException closedOrAbandoned) {
                continue;
            }
        }
    }

    private void serve(Socket transport, Handler handler) {
        try (transport) {
            transport.setTcpNoDelay(true);
            Connection connection = new Connection(transport, secured(transport));
            try {
                while (answerNext(connection, handler)) {
                    connection.awaitRequest(idleTimeout);
                }
            } catch (Refusal malformed) {
                new Transmission(connection, malformed.reply().withHeader("Connection", "close"))
                        .send(() -> {});
                connection.discardInput();
            }
            connection.close();
        } catch (IOException goneOrIdle) {
            return;
        } finally {
            sockets.remove(transport);
        }
    }

    private boolean answerNext(Connection connection, Handler handler) throws IOException {
        Incoming request = connection.read();
        connection.closing = closing;
        return handler.handle(request, connection) && connection.closing == Closing.NEVER;
    }

    private Socket secured(Socket transport) throws IOException {
        return tls == null ? transport : tls.getSocketFactory().createSocket(transport, null, true);
    }

    private Thread daemon(String role, Runnable work) {
        Thread thread = new Thread(work, "workday-simulator-" + port() + "-" + role);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    @Override
    public void close() {
        try {
            listener.close();
            // The port is free, and the set of sockets complete, only once accept() has returned.
            Thread accepting = acceptor;
            if (accepting != null) {
                Waiting.join(accepting);
            }
            for (Socket socket : sockets) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
