package io.fleetpoint.simulation;

import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** True time, and everything that is going to happen. One seed decides it all. */
final class SimulatedTime {
    static final long MILLI = 1_000_000;

    private record Due(long nanos, long order, Runnable action) implements Comparable<Due> {
        @Override
        public int compareTo(Due other) {
            return nanos != other.nanos ? Long.compare(nanos, other.nanos) : Long.compare(order, other.order);
        }
    }

    private final PriorityQueue<Due> agenda = new PriorityQueue<>();
    private final SplittableRandom random;
    private final Consumer<String> trace;
    private long now;
    private long numbers;

    /** Without a trace to write to, lines are never built. */
    SimulatedTime(long seed, Consumer<String> trace) {
        this.random = new SplittableRandom(seed);
        this.trace = trace;
    }

    long now() {
        return now;
    }

    /** A number that was not given out before. */
    long next() {
        return ++numbers;
    }

    void at(long nanos, Runnable action) {
        agenda.add(new Due(Math.max(now, nanos), next(), action));
    }

    void after(long nanos, Runnable action) {
        at(now + nanos, action);
    }

    void step() {
        Due due = agenda.remove();
        now = due.nanos();
        due.action().run();
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    /** Both ends included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    /** Nanoseconds, between two numbers of milliseconds. */
    long millis(long least, long most) {
        return random.nextLong(least * MILLI, most * MILLI + 1);
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean isTraced() {
        return trace != null;
    }

    void log(Object who, Supplier<String> what) {
        if (trace != null) {
            trace.accept(String.format(Locale.ROOT, "%10s  %-9s %s", seconds(now), who, what.get()));
        }
    }

    static String seconds(long nanos) {
        return String.format(Locale.ROOT, "%.4fs", nanos / 1e9);
    }
}
