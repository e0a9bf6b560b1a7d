package io.fleetpoint.cli.pause;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Renews a pause on a thread of its own, and only records the results. {@link CommandSupervisor} enforces the deadline
 * on another thread, so a renewal that hangs cannot delay that.
 */
final class LeaseRenewer implements AutoCloseable {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final HeldPause hold;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable String broken;
    private volatile @Nullable String lastFailure;

    LeaseRenewer(HeldPause hold) {
        this.hold = hold;
    }

    void start() {
        Thread thread = new Thread(this::renewUntilClosed, "fleetpoint-lease");
        thread.setDaemon(true);
        thread.start();
    }

    /** Why the pause is broken; null until a coordinator says that it is. */
    @Nullable
    String broken() {
        return broken;
    }

    /** Why the latest renewal failed, if it did. */
    @Nullable
    String lastFailure() {
        return lastFailure;
    }

    @Override
    public void close() {
        closed.countDown();
    }

    /** It goes on after a break, since the agents that still hold are better kept stopped until the command ends. */
    private void renewUntilClosed() {
        try {
            while (!closed.await(waitNanos(), TimeUnit.NANOSECONDS)) {
                HeldPause.Renewal renewal = hold.renew();
                lastFailure =
                        renewal instanceof HeldPause.Renewal.Unconfirmed unconfirmed ? unconfirmed.detail() : null;
                if (broken == null && renewal instanceof HeldPause.Renewal.Broken news) {
                    broken = news.detail();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private long waitNanos() {
        long usual = hold.promisedTime().renewInNanos(System.nanoTime());
        return lastFailure == null ? usual : Math.min(usual, RETRY_NANOS);
    }
}
