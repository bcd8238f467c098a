package io.github.flinkworkday.e2e.support;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Stands between a client and its database, and goes away at a chosen statement. */
public final class Relay implements AutoCloseable {
    private static final int REMEMBERED_CHARACTERS = 1 << 16;

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final URI database;
    private volatile Pattern trigger;
    private volatile boolean afterItRan;
    private volatile boolean away;

    public Relay(String jdbcUrl) throws IOException {
        database = URI.create(jdbcUrl.substring("jdbc:".length()));
        threads.execute(this::accept);
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:%d%s?sslmode=disable"
                .formatted(server.getLocalPort(), database.getPath());
    }

    /**
     * @param sent matches what one connection has sent of late
     * @param whenAnswered whether the database still gets it, so that only the answer is lost
     */
    public void goAwayAt(String sent, boolean whenAnswered) {
        afterItRan = whenAnswered;
        trigger = Pattern.compile(sent, Pattern.DOTALL);
    }

    public boolean isAway() {
        return away;
    }

    public void comeBack() {
        trigger = null;
        away = false;
    }

    @Override
    public void close() throws IOException {
        server.close();
        goAway();
        threads.shutdownNow();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = server.accept();
                if (away) {
                    client.close();
                } else {
                    Link link =
                            new Link(client, new Socket(database.getHost(), database.getPort()));
                    threads.execute(() -> link.copy(link.client, link.upstream));
                    threads.execute(() -> link.copy(link.upstream, link.client));
                }
            }
        } catch (IOException e) {
            if (!server.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void goAway() {
        away = true;
        sockets.forEach(this::drop);
    }

    private void drop(Socket socket) {
        try {
            sockets.remove(socket);
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Link {
        private final Socket client;
        private final Socket upstream;
        private String recent = "";
        private volatile boolean losesTheAnswer;

        Link(Socket client, Socket upstream) throws IOException {
            this.client = client;
            this.upstream = upstream;
            client.setTcpNoDelay(true);
            upstream.setTcpNoDelay(true);
            sockets.addAll(Set.of(client, upstream));
        }

        void copy(Socket from, Socket to) {
            byte[] buffer = new byte[16 * 1024];
            try (InputStream in = from.getInputStream()) {
                for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
                    if (from == client && triggers(new String(buffer, 0, count, ISO_8859_1))) {
                        losesTheAnswer = true;
                        if (!afterItRan) {
                            goAway();
                        }
                    } else if (from == upstream && losesTheAnswer) {
                        goAway();
                    }
                    to.getOutputStream().write(buffer, 0, count);
                }
                drop(to);
            } catch (IOException eitherSideHungUp) {
                drop(to);
            }
        }

        private boolean triggers(String sent) {
            recent = recent.substring(Math.max(0, recent.length() - REMEMBERED_CHARACTERS)) + sent;
            Pattern awaited = trigger;
            return awaited != null && awaited.matcher(recent).find();
        }
    }
}
