package io.fleetpoint.agent.internal.capacity;

import io.fleetpoint.agent.internal.gate.BargingLock;
import io.fleetpoint.agent.internal.gate.WaitingCapacity;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What this JVM can really bear: waiting work may take what is free of the heap, of the container's memory and of its
 * threads. One count covers all agents in the JVM.
 */
public final class JvmCapacity implements WaitingCapacity {
    public static final JvmCapacity OF_THIS_JVM = new JvmCapacity();

    /** This much is always granted, so that a short pause never has to measure the JVM. */
    private static final long UNCHECKED_BYTES = 32 * THREAD_BYTES;

    /** A forecast counts on only this share, since more garbage will reach the old generation before the pause. */
    private static final double EXPECTED_SHARE = 0.8;

    private static final long FRESH_NANOS = 20_000_000;

    private final AtomicLong taken = new AtomicLong();
    private final ReentrantLock looking = new BargingLock();
    private final HeapHeadroom heap = new HeapHeadroom(Runtime.getRuntime().maxMemory());
    private volatile long limit;
    private volatile boolean wasEmpty = true;
    private volatile long lookedNanos;

    private JvmCapacity() {}

    @Override
    public boolean reserve(long bytes) {
        long now = taken.addAndGet(bytes);
        boolean granted = false;
        try {
            granted = now <= UNCHECKED_BYTES || now <= freshLimit();
        } finally {
            if (!granted) {
                taken.addAndGet(-bytes);
            }
        }
        return granted;
    }

    @Override
    public void release(long bytes) {
        if (taken.addAndGet(-bytes) <= UNCHECKED_BYTES) {
            wasEmpty = true;
        }
    }

    @Override
    public long expected() {
        looking.lock();
        try {
            HeapReading reading = HeapReading.take();
            heap.update(reading, taken.get(), wasEmpty);
            long ofHeap = (long) (EXPECTED_SHARE * (double) heap.expected());
            return Math.max(UNCHECKED_BYTES, Math.min(ofHeap, ProcessHeadroom.threads() * THREAD_BYTES));
        } finally {
            looking.unlock();
        }
    }

    private long freshLimit() {
        if (wasEmpty || System.nanoTime() - lookedNanos >= FRESH_NANOS) {
            looking.lock();
            try {
                if (wasEmpty || System.nanoTime() - lookedNanos >= FRESH_NANOS) {
                    long now = taken.get();
                    heap.update(HeapReading.take(), now, wasEmpty);
                    limit = now + Math.min(heap.free(now), ProcessHeadroom.threads() * THREAD_BYTES);
                    wasEmpty = false;
                    lookedNanos = System.nanoTime();
                }
            } finally {
                looking.unlock();
            }
        }
        return limit;
    }
}
