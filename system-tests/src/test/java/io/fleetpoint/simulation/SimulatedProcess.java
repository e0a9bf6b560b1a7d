package io.fleetpoint.simulation;

/** One run of one process, with a clock of its own. It can stand still, and it can die. */
final class SimulatedProcess {
    /** Any two clocks differ by less than the 1% that a promise allows for. */
    private static final double MOST_DRIFT = 0.0049;

    private final SimulatedTime time;
    private final long origin;
    private final double drift;
    private long frozenUntil;
    private boolean alive = true;

    SimulatedProcess(SimulatedTime time) {
        this.time = time;
        this.origin = time.millis(-1_000_000, 1_000_000);
        this.drift = MOST_DRIFT * time.between(-1, 1);
    }

    /** Its monotonic clock. */
    long nanos() {
        return origin + time.now() + (long) (time.now() * drift);
    }

    void after(long nanos, Runnable action) {
        at(time.now() + nanos, action);
    }

    /** What falls due during a freeze happens at its end, in order. */
    void at(long trueNanos, Runnable action) {
        time.at(trueNanos, () -> {
            if (isRunning()) {
                action.run();
            } else if (alive) {
                at(frozenUntil, action);
            }
        });
    }

    void freeze(long nanos) {
        if (isRunning()) {
            frozenUntil = time.now() + nanos;
        }
    }

    void die() {
        alive = false;
    }

    boolean isAlive() {
        return alive;
    }

    boolean isRunning() {
        return alive && time.now() >= frozenUntil;
    }
}
