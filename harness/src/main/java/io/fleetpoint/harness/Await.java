package io.fleetpoint.harness;

import static io.fleetpoint.harness.Await.until;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** Waits on conditions. The limit only ends a test that has failed; it is no speed target. */
public final class Await {
    public static final Duration LIMIT = Duration.ofSeconds(90);

    private Await() {}

    public static void until(String what, Callable<Boolean> condition) {
        until(what, condition, Boolean::booleanValue);
    }

    /** Returns the first value that is accepted. */
    public static <T> T until(String what, Callable<T> probe, Predicate<? super T> accepted) {
        return Awaitility.await(what)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval((count, previous) -> Duration.ofMillis(Math.min(2L * count, 50)))
                .atMost(LIMIT)
                .until(probe, accepted);
    }
}
