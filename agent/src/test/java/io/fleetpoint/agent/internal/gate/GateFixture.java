package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.proto.link.GateState;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Two open gates, and a second thread to work on them. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class GateFixture implements GateSet.Listener {
    final AtomicInteger drainSignals = new AtomicInteger();
    final AtomicInteger declarations = new AtomicInteger();
    final LocalGateSet gateSet = new LocalGateSet(this, Runnable::run, false);
    final Gate a = gateSet.gate("a");
    final Gate b = gateSet.gate("b");
    final ExecutorService worker = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "worker");
        thread.setDaemon(true);
        return thread;
    });

    @Override
    public void drainChanged() {
        drainSignals.incrementAndGet();
    }

    @Override
    public void declarationsChanged() {
        declarations.incrementAndGet();
    }

    @AfterEach
    void stopWorker() {
        gateSet.open();
        worker.shutdownNow();
    }

    void seal(String... gates) {
        gateSet.close(List.of(gates), true);
    }

    void startClosing(String... gates) {
        gateSet.close(List.of(gates), false);
    }

    /** A pass that gives the calling thread no privilege. */
    static Pass unbound(Gate gate) {
        return gate.enterAsync().join();
    }

    <T> T onWorker(Callable<T> task) throws Exception {
        return result(worker.submit(task));
    }

    boolean entersOnWorker(Gate gate) throws Exception {
        return onWorker(() -> gate.tryEnter().isPresent());
    }

    static <T> T result(Future<T> future) throws Exception {
        return future.get(20, TimeUnit.SECONDS);
    }

    GateState state(Gate gate) {
        return gateSet.gateStates().stream()
                .filter(state -> state.getName().equals(gate.name()))
                .findFirst()
                .orElseThrow();
    }

    void awaitWaiting(Gate gate, int count) {
        until(() -> state(gate).getWaiting() == count);
    }

    static void until(Callable<Boolean> condition) {
        Awaitility.await().pollInSameThread().pollInterval(Duration.ofMillis(1)).until(condition);
    }
}
