package io.fleetpoint.kafka.support;

/**
 * What the code that polls a consumer does with its records. A loop that keeps records across polls must first pause
 * their partitions, and that is how the gate knows of them.
 */
public interface PollLoop {
    /** Has finished its records whenever it polls. */
    PollLoop PLAIN = new PollLoop() {};

    /** Whether work on earlier records may go on during this poll, so that their pass must stay open. */
    default boolean isWorking(boolean keepsRecords) {
        return false;
    }

    /** Whether it may take up kept records after any poll, which must then return only inside the gate. */
    default boolean retriesKeptRecords() {
        return false;
    }

    /** Sleeps for as long as the loop wants before this poll. It runs outside the gate. */
    default void sleep() {}

    /** Whether a poll that waits for the gate should give up. */
    default boolean isStopping() {
        return false;
    }
}
