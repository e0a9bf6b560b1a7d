package io.fleetpoint.agent.internal.gate;

import io.fleetpoint.agent.ExpandablePool;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Gives each piece of waiting work a seat: its share of the JVM's memory and, if it blocks a pool's thread, a spare one. */
public final class WaitingRoom {
    private static final int MAX_POOLS = 64;

    private final Capacity capacity;
    private final List<Loan> loans = new CopyOnWriteArrayList<>();

    public WaitingRoom(Capacity capacity) {
        this.capacity = capacity;
    }

    public synchronized void addPool(ExpandablePool pool) {
        if (loans.size() == MAX_POOLS) {
            throw new IllegalStateException(
                    "an agent has at most " + MAX_POOLS + " pools; remove those that have been shut down");
        }
        if (loans.stream().noneMatch(loan -> loan.pool.equals(pool))) {
            loans.add(new Loan(pool));
        }
    }

    public synchronized void removePool(ExpandablePool pool) {
        loans.removeIf(loan -> loan.pool.equals(pool));
    }

    /** Returns what gives the seat back, or null if there is none. It runs the pool's code, so hold no lock. */
    @Nullable
    Runnable seat(boolean blocksThread) {
        long bytes = blocksThread ? Capacity.THREAD_BYTES : Capacity.ASYNC_BYTES;
        Loan loan = blocksThread ? ofCurrentThread() : null;
        if (!capacity.reserve(bytes)) {
            return null;
        }
        if (loan != null && !loan.lend()) {
            capacity.release(bytes);
            return null;
        }
        return () -> {
            capacity.release(bytes);
            if (loan != null) {
                loan.takeBack();
            }
        };
    }

    long expectedBytes() {
        return capacity.expected();
    }

    /** The pool that the calling thread belongs to, if it is one of those added. */
    @Nullable
    ExpandablePool poolOfCurrentThread() {
        Loan loan = ofCurrentThread();
        return loan == null ? null : loan.pool;
    }

    private @Nullable Loan ofCurrentThread() {
        for (Loan loan : loans) {
            if (loan.pool.ownsCurrentThread()) {
                return loan;
            }
        }
        return null;
    }

    private static final class Loan {
        private final ExpandablePool pool;

        /** Not a monitor, which would pin a virtual thread. */
        private final ReentrantLock lock = new ReentrantLock();

        private int waiting;

        Loan(ExpandablePool pool) {
            this.pool = pool;
        }

        boolean lend() {
            lock.lock();
            try {
                if (waiting >= pool.waitingLimit()) {
                    return false;
                }
                pool.expandBy(waiting + 1);
                waiting++;
                return true;
            } catch (RuntimeException | OutOfMemoryError noThread) {
                // The pool may have grown before it failed.
                resize();
                return false;
            } finally {
                lock.unlock();
            }
        }

        void takeBack() {
            lock.lock();
            try {
                waiting--;
                resize();
            } finally {
                lock.unlock();
            }
        }

        private void resize() {
            try {
                pool.expandBy(waiting);
            } catch (RuntimeException | OutOfMemoryError e) {
                // The work must go on to its verdict. The next call sets the size again.
            }
        }
    }
}
