package io.fleetpoint.cli.demo;

import io.fleetpoint.cli.shell.Failure;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** The demo's waits. A signal ends it at the next one, on its own thread, so that it cleans up as usual. */
final class StoppableWait {
    private static final int INTERRUPTED = 130;

    private final CountDownLatch stop = new CountDownLatch(1);

    void stop() {
        stop.countDown();
    }

    void rest(long millis) throws InterruptedException {
        if (stop.await(millis, TimeUnit.MILLISECONDS)) {
            throw new Failure(INTERRUPTED, "the demo was stopped");
        }
    }

    void awaitStop() throws InterruptedException {
        stop.await();
    }
}
