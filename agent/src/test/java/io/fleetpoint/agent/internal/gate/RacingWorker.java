package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Goes through gates in every way there is, and reports each moment at which it believes it is inside. */
final class RacingWorker {
    final AtomicLong steps = new AtomicLong();

    private final List<Gate> gates;
    private final Consumer<Gate> work;
    private final SplittableRandom random;

    RacingWorker(List<Gate> gates, Consumer<Gate> work, long seed) {
        this.gates = gates;
        this.work = work;
        this.random = new SplittableRandom(seed);
    }

    @SuppressWarnings("ThreadPriorityCheck") // Refused work must not crowd out the work that is draining.
    void step() {
        Gate gate = anyGate();
        String header = random.nextInt(8) == 0 ? anyGate().name() : null;
        Pass pass = enter(gate, header);
        if (pass == null) {
            Thread.yield();
        } else {
            try (pass) {
                work.accept(gate);
                goOn(gate, pass);
            }
        }
        steps.lazySet(steps.get() + 1);
    }

    /** The return from a safe region is a few instructions, which a mix of everything too seldom races. */
    void stepThroughSafeRegions() {
        Gate gate = anyGate();
        try (Pass pass = gate.enter()) {
            for (int i = 0; i < 1000; i++) {
                pass.safeRegion(() -> {});
                work.accept(gate);
            }
        }
        steps.lazySet(steps.get() + 1);
    }

    private Pass enter(Gate gate, String header) {
        return switch (random.nextInt(6)) {
            case 0 -> gate.tryEnter(header).orElse(null);
            case 1 -> gate.enterAsync(header).join();
            case 2 -> unlessCancelled(gate.enterAsync(header));
            default -> gate.enter(header);
        };
    }

    private static Pass unlessCancelled(CompletableFuture<Pass> future) {
        return future.cancel(false) ? null : future.join();
    }

    private void goOn(Gate gate, Pass pass) {
        switch (random.nextInt(8)) {
            case 0 -> pass.poll();
            case 1 -> pass.safeRegion(() -> {});
            case 2 -> pass.safeRegion(() -> anyGate().tryEnter().ifPresent(Pass::close));
            case 3 -> nest(pass);
            case 4 -> {
                handOver(pass);
                return;
            }
            case 5 -> {
                try (Pass fork = pass.fork()) {
                    pass.close();
                    work.accept(gate);
                }
                return;
            }
            default -> {}
        }
        work.accept(gate);
    }

    private void nest(Pass pass) {
        Gate inner = anyGate();
        try (Pass attached = pass.attach();
                Pass nested = inner.enter()) {
            work.accept(inner);
            nested.poll();
            work.accept(inner);
        }
    }

    private void handOver(Pass pass) {
        Gate next = anyGate();
        Pass attached = pass.attach();
        pass.close();
        try (Pass second = next.enter()) {
            attached.close();
            work.accept(next);
            second.poll();
            work.accept(next);
        }
    }

    private Gate anyGate() {
        return gates.get(random.nextInt(gates.size()));
    }
}
