package io.fleetpoint.examples.switchover;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.TemporaryWorkspace;
import io.fleetpoint.examples.support.BootApplication;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Workers that come and go. Each is sent orders at a fixed rate, whether or not it answers. */
final class OrderFleet implements AutoCloseable {
    private static final long ORDER_INTERVAL_MILLIS = 50;

    record Worker(String name, BootApplication service, SilenceableProxy link, AtomicLong written) {
        void awaitWrites() throws Exception {
            long target = written.get() + 5;
            service.program().await("writes", () -> written.get() >= target);
        }
    }

    private final TemporaryWorkspace workspace;
    private final CoordinatorProcess coordinator;
    private final Postgres postgres;
    private final List<Worker> serving = new CopyOnWriteArrayList<>();
    private final AtomicLong lastOrder = new AtomicLong();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService clients = Executors.newCachedThreadPool();
    private int names;

    OrderFleet(TemporaryWorkspace workspace, CoordinatorProcess coordinator, Postgres postgres) {
        this.workspace = workspace;
        this.coordinator = coordinator;
        this.postgres = postgres;
        var unused = clock.scheduleAtFixedRate(
                () -> serving.forEach(worker -> clients.execute(() -> place(worker))),
                0,
                ORDER_INTERVAL_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    Worker launch() throws IOException {
        return launch("orders-" + ++names);
    }

    Worker launch(String name) throws IOException {
        SilenceableProxy link = workspace.own(new SilenceableProxy(coordinator.port()));
        List<String> options = new ArrayList<>(TemporaryWorkspace.QUICK_START);
        options.addAll(List.of("-Dfleetpoint.coordinator=" + link.url(), "-Dfleetpoint.name=" + name));
        return new Worker(name, postgres.startWorker(options), link, new AtomicLong());
    }

    /** Sends it orders once it is ready, as a load balancer would. */
    void serve(Worker worker) throws Exception {
        worker.service.awaitReady();
        serving.add(worker);
    }

    Worker oldest() {
        return serving.get(0);
    }

    void stop(Worker worker) throws Exception {
        worker.service.program().terminate();
        worker.service.program().awaitExit();
        serving.remove(worker);
    }

    void kill(Worker worker) {
        worker.service.program().close();
        serving.remove(worker);
    }

    void awaitLost() throws Exception {
        TemporaryWorkspace.await("a worker is lost", () -> states().contains("lost"));
    }

    /** Waits until the roster has just the running workers, and each of them writes. */
    void awaitCalm() throws Exception {
        TemporaryWorkspace.await("the roster has only the " + serving.size() + " running workers", () -> {
            List<String> states = states();
            return states.size() == serving.size() && states.stream().allMatch("connected"::equals);
        });
        coordinator.awaitAgents("orders", "jdbc:orders", serving.size());
        for (Worker worker : serving) {
            worker.awaitWrites();
        }
    }

    Set<Long> acknowledged() {
        return Set.copyOf(acknowledged);
    }

    @Override
    public void close() {
        clock.shutdownNow();
        clients.shutdownNow();
    }

    private List<String> states() throws IOException {
        List<String> states = new ArrayList<>();
        for (JsonNode agent :
                CoordinatorProcess.json(Http.get(coordinator.url() + "/v1/agents")).path("agents")) {
            states.add(agent.path("state").asText());
        }
        return states;
    }

    private void place(Worker worker) {
        long id = lastOrder.incrementAndGet();
        if (Http.post(worker.service.url() + "/orders/" + id, "").isOk()) {
            acknowledged.add(id);
            worker.written.incrementAndGet();
        }
    }
}
