package io.fleetpoint.harness.load;

import io.fleetpoint.harness.Await;
import io.fleetpoint.harness.Checks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Clients that each make one request after another, and a tally of how those went. */
public final class ClosedLoopLoad implements AutoCloseable {
    private final List<Thread> clients = new ArrayList<>();
    private final AtomicLong succeeded = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private final AtomicLong longestNanos = new AtomicLong();
    private final AtomicReference<String> firstFailure = new AtomicReference<>("");
    private volatile boolean stopping;

    public ClosedLoopLoad add(int count, Duration rest, Supplier<Http.Reply> request) {
        for (int i = 0; i < count; i++) {
            Thread client = new Thread(() -> work(rest, request), "client-" + clients.size());
            client.setDaemon(true);
            clients.add(client);
            client.start();
        }
        return this;
    }

    private void work(Duration rest, Supplier<Http.Reply> request) {
        while (!stopping) {
            long startNanos = System.nanoTime();
            Http.Reply reply = request.get();
            longestNanos.accumulateAndGet(System.nanoTime() - startNanos, Math::max);
            (reply.isOk() ? succeeded : failed).incrementAndGet();
            if (!reply.isOk()) {
                firstFailure.updateAndGet(known -> known.isEmpty() ? reply.toString() : known);
            }
            LockSupport.parkNanos(rest.toNanos());
        }
    }

    public void awaitMore(int successes) throws Exception {
        long target = succeeded.get() + successes;
        Await.until(successes + " more requests have succeeded", () -> succeeded.get() >= target);
    }

    public long succeeded() {
        return succeeded.get();
    }

    public long failed() {
        return failed.get();
    }

    public long longestMillis() {
        return TimeUnit.NANOSECONDS.toMillis(longestNanos.get());
    }

    public void checkNoneFailed(String what) {
        Checks.check(failed() == 0, failed() + " " + what + " failed, the first with " + firstFailure.get());
    }

    /** Lets the requests that are under way finish. */
    @Override
    public void close() throws InterruptedException {
        stopping = true;
        for (Thread client : clients) {
            client.join();
        }
    }
}
