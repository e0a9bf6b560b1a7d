package io.fleetpoint.agent.internal.gate;

import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * Looks at some gates for a few seconds, to foresee a pause of them. It stops nothing. The gates' flags are up
 * meanwhile, so that arrivals and polls are counted; at all other times an open gate does nothing for it.
 */
public final class TrafficWatch {
    private static final long SHORTEST_NANOS = 1_500_000_000L;
    private static final long LONGEST_NANOS = 4_000_000_000L;
    private static final int ENOUGH_ARRIVALS = 100;

    /**
     * What a pause would meet.
     *
     * @param bearableMillis how long the gates can stay closed before work is refused; {@link Long#MAX_VALUE} for any time
     */
    public record Forecast(DrainTrials.Result drain, long arrivalsPerSecond, long bearableMillis) {}

    private final Gates gates;
    private final List<LocalGate> watched;
    private final ArrivalCount arrivals;

    private TrafficWatch(Gates gates, Collection<String> names) {
        this.gates = gates;
        this.watched = gates.covered(names);
        this.arrivals = new ArrivalCount(gates.room);
    }

    /** Blocks for 1.5 to 4 s, and then for as long as a drain would last. One runs at a time. */
    public static Forecast run(Gates gates, Collection<String> names, Duration drainTimeout) {
        synchronized (gates.entrance) {
            return new TrafficWatch(gates, names).run(drainTimeout);
        }
    }

    private Forecast run(Duration drainTimeout) {
        DrainTrials trials = new DrainTrials(gates.table, this::watches, drainTimeout);
        long startNanos = System.nanoTime();
        long nanos = 0;
        try {
            watched.forEach(gate -> gates.admission.setWatch(gate, this));
            while (nanos < SHORTEST_NANOS || (nanos < LONGEST_NANOS && arrivals.total() < ENOUGH_ARRIVALS)) {
                trials.runOne();
                nanos = System.nanoTime() - startNanos;
            }
        } finally {
            watched.forEach(gate -> gates.admission.setWatch(gate, null));
        }
        double seconds = nanos / 1e9;
        return new Forecast(trials.result(), Math.round(arrivals.total() / seconds), arrivals.bearableMillis(seconds));
    }

    private boolean watches(LocalGate gate) {
        return equals(gate.watch);
    }

    /** Work that is nested in another watched pass would not wait: it drains, or never gets this far. */
    void arrived(LocalGate gate, Entry entry, boolean patient) {
        Holder holder = gates.table.findHolder();
        if (holder == null || holder.other(entry, this::watches) == null) {
            arrivals.count(gate, entry, patient);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the pass's own strand of work polls it.
    void polled(Entry entry) {
        Holder holder = entry.holder;
        if (entry.header == null
                && (holder == null
                        || (holder.thread == Thread.currentThread() && holder.other(entry, this::watches) == null))) {
            entry.polls++;
        }
    }
}
