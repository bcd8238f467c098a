package io.github.flinkworkday.pipeline.testing;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A webhook on this machine, whose address has a secret: CANARY. */
public final class TestWebhook implements AutoCloseable {
    private final List<String> posts = new CopyOnWriteArrayList<>();
    private final Queue<String> refusals = new ConcurrentLinkedQueue<>();
    private final HttpServer server;

    public TestWebhook() {
        try {
            server =
                    HttpServer.create(
                            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/hook/CANARY", this::answer);
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:%d/hook/CANARY".formatted(server.getAddress().getPort());
    }

    /** The bodies that it has accepted. */
    public List<String> posts() {
        return posts;
    }

    /** Answers the next posts so, each given as a status and a body. */
    public void refuse(String... answers) {
        refusals.addAll(List.of(answers));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        String refusal = refusals.poll();
        if (refusal == null) {
            posts.add(body);
        }
        String[] answer = (refusal == null ? "200 ok" : refusal).split(" ", 2);
        exchange.getResponseHeaders().add("Retry-After", "0");
        exchange.sendResponseHeaders(Integer.parseInt(answer[0]), 0);
        exchange.getResponseBody().write(answer[1].getBytes(UTF_8));
        exchange.close();
    }
}
