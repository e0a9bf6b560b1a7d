package io.fleetpoint.agent.internal.gate;

import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * Observes some gates for a few seconds to forecast a pause of them, and stops nothing. It raises the gates' slow-path
 * flags meanwhile, so that arrivals and polls are counted. At all other times it costs an open gate nothing.
 */
public final class TrafficSampler {
    private static final long SHORTEST_NANOS = 1_500_000_000L;
    private static final long LONGEST_NANOS = 4_000_000_000L;
    private static final int ENOUGH_ARRIVALS = 100;

    /**
     * What a pause would meet.
     *
     * @param bearableMillis how long the gates can stay closed before work is refused; {@link Long#MAX_VALUE} for any time
     */
    public record Forecast(DrainTrials.Result drain, long arrivalsPerSecond, long bearableMillis) {}

    private final LocalGateSet gates;
    private final List<LocalGate> watched;
    private final ArrivalCounter arrivals;

    private TrafficSampler(LocalGateSet gates, Collection<String> names) {
        this.gates = gates;
        this.watched = gates.covered(names);
        this.arrivals = new ArrivalCounter(gates.resources);
    }

    /** Blocks for 1.5 to 4 s, and then for as long as a drain would last. One runs at a time. */
    public static Forecast run(LocalGateSet gates, Collection<String> names, Duration drainTimeout) {
        synchronized (gates.lifecycle) {
            return new TrafficSampler(gates, names).run(drainTimeout);
        }
    }

    private Forecast run(Duration drainTimeout) {
        DrainTrials trials = new DrainTrials(gates.table, this::samples, drainTimeout);
        long startNanos = System.nanoTime();
        long nanos = 0;
        try {
            watched.forEach(gate -> gates.controller.setSampler(gate, this));
            while (nanos < SHORTEST_NANOS || (nanos < LONGEST_NANOS && arrivals.total() < ENOUGH_ARRIVALS)) {
                trials.runOne();
                nanos = System.nanoTime() - startNanos;
            }
        } finally {
            watched.forEach(gate -> gates.controller.setSampler(gate, null));
        }
        double seconds = nanos / 1e9;
        return new Forecast(trials.result(), Math.round(arrivals.total() / seconds), arrivals.bearableMillis(seconds));
    }

    private boolean samples(LocalGate gate) {
        return equals(gate.sampler);
    }

    /**
     * Work that is nested in another sampled pass is not counted. In a pause it would either be draining, or be waiting
     * at the outer gate.
     */
    void arrived(LocalGate gate, PassSlot slot) {
        ThreadPasses owner = gates.table.findThreadPasses();
        if (owner == null || owner.other(slot, this::samples) == null) {
            arrivals.count(gate, slot);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the pass's own strand of work polls it.
    void polled(PassSlot slot) {
        ThreadPasses owner = slot.owner;
        if (slot.header == null
                && (owner == null
                        || (owner.thread == Thread.currentThread() && owner.other(slot, this::samples) == null))) {
            slot.polls++;
        }
    }
}
