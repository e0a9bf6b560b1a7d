package io.fleetpoint.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateFigures;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import java.io.IOException;
import java.util.List;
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
            shared = new CoordinatorProcess(new TemporaryWorkspace()).awaitReady();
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
        Http.Reply reply = ask(gates, "30s");
        assertThat(reply.status()).as(reply.body()).isEqualTo(201);
        return held(reply);
    }

    Pause held(Http.Reply reply) throws IOException {
        return new Pause(coordinator.url() + "/v1/pauses/"
                + CoordinatorProcess.json(reply).get("id").asText());
    }

    /** Returns once the agent's gate has closed, while the pause is still draining. */
    CompletableFuture<Pause> beginPause(Gate gate) throws Exception {
        AtomicBoolean closed = new AtomicBoolean();
        gate.onClosing(() -> closed.set(true));
        CompletableFuture<Pause> pause = inBackground(() -> pause(gate.name()));
        TemporaryWorkspace.await(gate + " closes", closed::get);
        return pause;
    }

    void assertWorkIsInside(String gate) throws Exception {
        Http.Reply reply = ask(gate, "100ms");
        assertThat(reply.status()).as(reply.body()).isEqualTo(409);
        assertThat(CoordinatorProcess.json(reply).path("stragglers").findValuesAsText("gate"))
                .as(reply.body())
                .contains(gate);
    }

    /** Returns why a pause of the gate is refused. */
    String refusal(String gate) throws Exception {
        Http.Reply reply = ask(gate, "30s");
        assertThat(reply.status()).as(reply.body()).isEqualTo(409);
        return CoordinatorProcess.json(reply).path("detail").asText();
    }

    void assertDrains(String gate) throws Exception {
        pause(gate).release();
    }

    /** For a worker in another JVM, which reports with each heartbeat. */
    void awaitWaiting(String gate, int count) throws Exception {
        TemporaryWorkspace.await(
                count + " wait at " + gate,
                () -> coordinator.gates(app, gate).get(0).path("waiting").asInt() == count);
    }

    static void awaitWaiting(Fleetpoint agent, int count) throws Exception {
        TemporaryWorkspace.await(
                count + " wait",
                () -> agent.gates().stream().mapToInt(GateFigures::waiting).sum() == count);
    }

    Http.Reply ask(String gate, String drainTimeout) throws Exception {
        return ask(List.of(gate), drainTimeout);
    }

    private Http.Reply ask(List<String> gates, String drainTimeout) throws Exception {
        for (String gate : gates) {
            coordinator.awaitAgents(app, gate, 1);
        }
        return Http.post(
                coordinator.url() + "/v1/pauses",
                "{\"selector\": \"app=%s\", \"gates\": [\"%s\"], \"drainTimeout\": \"%s\", \"lease\": \"60s\"}"
                        .formatted(app, String.join("\", \"", gates), drainTimeout));
    }

    @Override
    public void close() {
        workspace.close();
    }

    record Pause(String url) {
        /** Returns the receipt, which must say that the hold was whole. */
        JsonNode release() throws IOException {
            JsonNode receipt = CoordinatorProcess.json(Http.post(url + "/release", ""));
            assertThat(receipt.path("verdict").asText()).as("%s", receipt).isEqualTo("intact");
            assertThat(receipt.at("/agents/0/hookFailures")).isEmpty();
            return receipt;
        }
    }
}
