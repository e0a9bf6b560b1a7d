package io.fleetpoint.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Answers each route from a script, whose last step repeats, and records what it was asked. */
final class FakeCoordinator implements AutoCloseable {
    record Seen(String route, String query, String key, String authorization, String body) {}

    interface Step {
        void answer(HttpExchange exchange) throws Exception;
    }

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<String, List<Step>> scripts = new ConcurrentHashMap<>();
    private final List<Seen> seen = new CopyOnWriteArrayList<>();

    FakeCoordinator() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
        on("GET /v1/cluster", json(200, "{'nodeId':'a','leader':'a','term':3,'nodes':[{'id':'a','role':'leader'}]}"));
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    FakeCoordinator on(String route, Step... steps) {
        scripts.put(route, List.of(steps));
        return this;
    }

    List<Seen> seen(String route) {
        return seen.stream().filter(request -> request.route().equals(route)).toList();
    }

    /** Single quotes in the body stand for double ones. */
    static Step json(int status, String body) {
        return text(status, status < 400 ? "application/json" : "application/problem+json", body.replace('\'', '"'));
    }

    static Step text(int status, String type, String body) {
        return exchange -> {
            byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(status, bytes.length);
            exchange.getResponseBody().write(bytes);
        };
    }

    static Step hangUp() {
        return exchange -> {
            throw new IOException("hung up");
        };
    }

    static Step freeze() {
        return exchange -> new CountDownLatch(1).await();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }

    private void handle(HttpExchange exchange) throws IOException {
        String route =
                exchange.getRequestMethod() + " " + exchange.getRequestURI().getRawPath();
        List<Step> script = scripts.getOrDefault(route, List.of(json(404, "{'status':404,'detail':'no such route'}")));
        Step step = script.get(Math.min(seen(route).size(), script.size() - 1));
        seen.add(new Seen(
                route,
                exchange.getRequestURI().getQuery(),
                exchange.getRequestHeaders().getFirst("Idempotency-Key"),
                exchange.getRequestHeaders().getFirst("Authorization"),
                new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)));
        try (exchange) {
            step.answer(exchange);
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}
