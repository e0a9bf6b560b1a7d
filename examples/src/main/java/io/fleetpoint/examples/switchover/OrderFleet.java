package io.fleetpoint.examples.switchover;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.examples.support.BootApplication;
import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.coordinator.CoordinatorProcess;
import io.fleetpoint.harness.load.Http;
import io.fleetpoint.harness.process.Jdk;
import io.fleetpoint.harness.process.Workspace;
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

    record Worker(String name, BootApplication service, SilenceableProxy proxy, AtomicLong written) {
        void awaitWrites() throws Exception {
            long target = written.get() + 5;
            service.process().await("writes", () -> written.get() >= target);
        }
    }

    private final Workspace workspace;
    private final CoordinatorProcess coordinator;
    private final Postgres postgres;
    private final List<Worker> serving = new CopyOnWriteArrayList<>();
    private final AtomicLong lastOrder = new AtomicLong();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService clients = Executors.newCachedThreadPool();
    private int names;

    OrderFleet(Workspace workspace, CoordinatorProcess coordinator, Postgres postgres) {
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
        SilenceableProxy proxy = workspace.own(new SilenceableProxy(coordinator.port()));
        List<String> options = new ArrayList<>(Jdk.QUICK_START);
        options.addAll(List.of("-Dfleetpoint.coordinator=" + proxy.url(), "-Dfleetpoint.name=" + name));
        return new Worker(name, postgres.startWorker(options), proxy, new AtomicLong());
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
        worker.service.process().terminate();
        worker.service.process().awaitExit();
        serving.remove(worker);
    }

    void kill(Worker worker) {
        worker.service.process().kill();
        serving.remove(worker);
    }

    void awaitLost() throws Exception {
        Await.until("a worker is lost", () -> states().contains("lost"));
    }

    /** Waits until the roster has just the running workers, and each of them writes. */
    void awaitCalm() throws Exception {
        Await.until("the roster has only the " + serving.size() + " running workers", () -> {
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

    private List<String> states() {
        List<String> states = new ArrayList<>();
        for (JsonNode agent : coordinator.rest().get("/v1/agents").json().path("agents")) {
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
