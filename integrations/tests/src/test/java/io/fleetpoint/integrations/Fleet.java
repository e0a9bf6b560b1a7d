package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateFigures;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import io.fleetpoint.harness.rest.RestClient;
import io.fleetpoint.harness.rest.RestResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** One test's app, on the real coordinator that all tests share. */
final class Fleet implements AutoCloseable {
    static final Executor THREADS = task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    };

    private static final AtomicInteger APPS = new AtomicInteger();
    private static CoordinatorProcess shared;

    final String app = "app-" + APPS.incrementAndGet();
    final TemporaryWorkspace workspace = new TemporaryWorkspace();
    final CoordinatorProcess coordinator = coordinator();

    Fleet() throws Exception {}

    private static synchronized CoordinatorProcess coordinator() throws Exception {
        if (shared == null) {
            shared = CoordinatorProcess.start(new TemporaryWorkspace());
        }
        return shared;
    }

    Fleetpoint agent() {
        return workspace.own(Fleetpoint.builder()
                .coordinator(coordinator.url())
                .name(app)
                .label("app", app)
                .start());
    }

    static <T> CompletableFuture<T> inBackground(Callable<T> work) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return work.call();
                    } catch (Exception e) {
                        throw new CompletionException(e);
                    }
                },
                THREADS);
    }

    static CompletableFuture<Http.Reply> getLater(String url) {
        return inBackground(() -> Http.get(url));
    }

    Pause pause(String gate) throws Exception {
        return pause(List.of(gate));
    }

    Pause pause(List<String> gates) throws Exception {
        RestResponse reply = ask(gates, "30s");
        assertThat(reply.status()).as(reply.body()).isEqualTo(201);
        return held(reply);
    }

    Pause held(RestResponse reply) {
        return new Pause(coordinator.rest(), reply.text("id"));
    }

    /** Returns once the agent's gate has closed, while the pause is still draining. */
    CompletableFuture<Pause> beginPause(Gate gate) throws Exception {
        AtomicBoolean closed = new AtomicBoolean();
        gate.onClosing(() -> closed.set(true));
        CompletableFuture<Pause> pause = inBackground(() -> pause(gate.name()));
        Await.until(gate + " closes", closed::get);
        return pause;
    }

    void assertWorkIsInside(String gate) throws Exception {
        RestResponse reply = ask(gate, "100ms");
        assertThat(reply.status()).as(reply.body()).isEqualTo(409);
        assertThat(reply.json().path("stragglers").findValuesAsText("gate"))
                .as(reply.body())
                .contains(gate);
    }

    /** Returns why a pause of the gate is refused. */
    String refusal(String gate) throws Exception {
        RestResponse reply = ask(gate, "30s");
        assertThat(reply.status()).as(reply.body()).isEqualTo(409);
        return reply.json().path("detail").asText();
    }

    void assertDrains(String gate) throws Exception {
        pause(gate).release();
    }

    /** For a worker in another JVM, which reports with each heartbeat. */
    void awaitWaiting(String gate, int count) throws Exception {
        Await.until(
                count + " wait at " + gate,
                () -> coordinator.rest().gates(app, gate).get(0).path("waiting").asInt() == count);
    }

    static void awaitWaiting(Fleetpoint agent, int count) throws Exception {
        Await.until(
                count + " wait",
                () -> agent.gates().stream().mapToInt(GateFigures::waiting).sum() == count);
    }

    RestResponse ask(String gate, String drainTimeout) throws Exception {
        return ask(List.of(gate), drainTimeout);
    }

    private RestResponse ask(List<String> gates, String drainTimeout) throws Exception {
        for (String gate : gates) {
            coordinator.awaitAgents(app, gate, 1);
        }
        return coordinator
                .rest()
                .post(
                        "/v1/pauses",
                        Map.of("selector", "app=" + app, "gates", gates, "drainTimeout", drainTimeout, "lease", "60s"));
    }

    @Override
    public void close() {
        workspace.close();
    }

    record Pause(RestClient rest, String id) {
        /** Returns the receipt, which must say that the hold was whole. */
        JsonNode release() {
            JsonNode receipt = rest.releaseIntact(id);
            assertThat(receipt.at("/agents/0/hookFailures")).isEmpty();
            return receipt;
        }
    }
}
