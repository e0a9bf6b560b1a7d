package io.fleetpoint.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What one worker really did inside its gates, in true time. */
final class WorkLog {
    /** One piece of work's time inside a gate. */
    static final class Stay {
        final SimulatedWorker worker;
        final String gate;
        final long from;
        long to = Long.MAX_VALUE;

        Stay(SimulatedWorker worker, String gate, long from) {
            this.worker = worker;
            this.gate = gate;
            this.from = from;
        }

        @Override
        public String toString() {
            return "work that entered " + gate + " on " + worker + " at " + SimulatedTime.seconds(from);
        }
    }

    private final SimulatedTime time;
    private final SimulatedWorker worker;
    private final List<Stay> stays = new ArrayList<>();

    WorkLog(SimulatedTime time, SimulatedWorker worker) {
        this.time = time;
        this.worker = worker;
    }

    static boolean covers(List<String> gates, String gate) {
        return gates.contains("*") || gates.contains(gate);
    }

    Stay entered(String gate) {
        time.log(worker, () -> "work enters " + gate);
        Stay stay = new Stay(worker, gate, time.now());
        stays.add(stay);
        if (!worker.isAlive()) {
            stay.to = stay.from;
        }
        return stay;
    }

    void left(Stay stay) {
        time.log(worker, () -> "work leaves " + stay.gate);
        stay.to = time.now();
    }

    void died() {
        stays.forEach(stay -> stay.to = Math.min(stay.to, time.now()));
    }

    /** The first work that was inside one of these gates at some time between the two. */
    Optional<Stay> between(List<String> gates, long from, long to) {
        for (Stay stay : stays) {
            if (stay.to > from && stay.from < to && from < to && covers(gates, stay.gate)) {
                return Optional.of(stay);
            }
        }
        return Optional.empty();
    }
}
