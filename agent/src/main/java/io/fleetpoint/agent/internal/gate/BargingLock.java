package io.fleetpoint.agent.internal.gate;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A lock that the host's threads share with the agent's. An unlock wakes only the first thread in the queue, and if
 * that is a virtual thread whose carriers are all busy, or pinned at a closed gate, the watchdog behind it would
 * never open the gates. So a waiter leaves the queue now and then, and takes the lock if it is free.
 */
public final class BargingLock extends ReentrantLock {
    private static final long serialVersionUID = 1;
    private static final long PATIENCE_MILLIS = 20;

    @Override
    public void lock() {
        boolean interrupted = false;
        for (boolean locked = tryLock(); !locked; ) {
            try {
                locked = tryLock(PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
