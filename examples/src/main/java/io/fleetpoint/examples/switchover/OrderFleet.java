package io.fleetpoint.examples.switchover;

import com.fasterxml.jackson.databind.JsonNode;
import io.fleetpoint.examples.lab.Coordinator;
import io.fleetpoint.examples.lab.Http;
import io.fleetpoint.examples.lab.Lab;
import io.fleetpoint.examples.lab.Link;
import io.fleetpoint.examples.lab.Service;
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

    record Worker(String name, Service service, Link link, AtomicLong written) {
        void awaitWrites() throws Exception {
            long target = written.get() + 5;
            service.program().await("writes", () -> written.get() >= target);
        }
    }

    private final Lab lab;
    private final Coordinator coordinator;
    private final Postgres postgres;
    private final List<Worker> serving = new CopyOnWriteArrayList<>();
    private final AtomicLong lastOrder = new AtomicLong();
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService clients = Executors.newCachedThreadPool();
    private int names;

    OrderFleet(Lab lab, Coordinator coordinator, Postgres postgres) {
        this.lab = lab;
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
        Link link = lab.own(new Link(coordinator.port()));
        List<String> options = new ArrayList<>(Lab.QUICK_START);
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
        Lab.await("a worker is lost", () -> states().contains("lost"));
    }

    /** Waits until the roster has just the running workers, and each of them writes. */
    void awaitCalm() throws Exception {
        Lab.await("the roster has only the " + serving.size() + " running workers", () -> {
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
                Coordinator.json(Http.get(coordinator.url() + "/v1/agents")).path("agents")) {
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
