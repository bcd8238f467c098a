package io.github.flinkworkday.testing;

import javax.annotation.Nullable;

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
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Stands between a client and its server, and goes away at a chosen statement or request. */
public final class Relay implements AutoCloseable {
    private static final int REMEMBERED_CHARACTERS = 1 << 16;

    private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final URI target;
    private volatile @Nullable Pattern trigger;
    private final AtomicLong bytesAnswered = new AtomicLong();
    private volatile boolean staysAway;
    private volatile boolean afterItRan;
    private volatile boolean away;
    private volatile Runnable atTheAnswer = this::goAway;

    /**
     * @param url of PostgreSQL, or of an HTTP server
     */
    public Relay(String url) throws IOException {
        target = URI.create(url.replaceFirst("^jdbc:", ""));
        threads.execute(this::accept);
    }

    public String url() {
        if (target.getScheme().equals("http")) {
            return "http://127.0.0.1:" + server.getLocalPort();
        }
        return "jdbc:postgresql://127.0.0.1:%d%s?sslmode=disable"
                .formatted(server.getLocalPort(), target.getPath());
    }

    /**
     * @param sent matches what one connection has sent of late
     * @param whenAnswered whether the server still gets it, so that only the answer is lost
     */
    public void goAwayAt(String sent, boolean whenAnswered) {
        staysAway = true;
        afterItRan = whenAnswered;
        atTheAnswer = this::goAway;
        trigger = Pattern.compile(sent, Pattern.DOTALL);
    }

    /** The same, but it only cuts the open connections, once. */
    public void stumbleAt(String sent, boolean whenAnswered) {
        goAwayAt(sent, whenAnswered);
        staysAway = false;
    }

    /** Cuts nothing, but holds the answer back while something else happens, once. */
    public void holdAnswerTo(String sent, Runnable meanwhile) {
        goAwayAt(sent, true);
        atTheAnswer =
                () -> {
                    trigger = null;
                    meanwhile.run();
                };
    }

    public boolean hasStumbled() {
        return trigger == null;
    }

    public boolean isAway() {
        return away;
    }

    public long bytesAnswered() {
        return bytesAnswered.get();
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
                    Link link = new Link(client, new Socket(target.getHost(), target.getPort()));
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
        away = staysAway;
        trigger = null;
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
        private volatile boolean awaitsTheAnswer;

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
                        awaitsTheAnswer = true;
                        if (!afterItRan) {
                            goAway();
                        }
                    } else if (from == upstream && awaitsTheAnswer) {
                        awaitsTheAnswer = false;
                        atTheAnswer.run();
                    }
                    bytesAnswered.addAndGet(from == upstream ? count : 0);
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
