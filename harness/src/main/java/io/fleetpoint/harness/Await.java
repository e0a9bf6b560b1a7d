package io.fleetpoint.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** Waits on conditions. */
public final class Await {
    /** It only ends a run that has failed, and is no speed target. */
    public static final Duration LIMIT = Duration.ofMinutes(2);

    private static final long LONGEST_POLL_MILLIS = 50;

    private Await() {}

    public static void until(String what, Callable<Boolean> condition) {
        until(what, condition, Boolean::booleanValue);
    }

    /** Returns the first value that is accepted. A probe that throws ends the wait. */
    public static <T> T until(String what, Callable<T> probe, Predicate<? super T> accepted) {
        long deadlineNanos = System.nanoTime() + LIMIT.toNanos();
        try {
            for (long pollMillis = 2; ; pollMillis = Math.min(pollMillis + 2, LONGEST_POLL_MILLIS)) {
                T value = probe.call();
                if (accepted.test(value)) {
                    return value;
                }
                if (System.nanoTime() - deadlineNanos >= 0) {
                    throw new AssertionError("gave up waiting: " + what + "; the last value was " + value);
                }
                Thread.sleep(pollMillis);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting: " + what, e);
        } catch (Exception e) {
            throw new IllegalStateException("failed while waiting: " + what + ": " + e, e);
        }
    }
}
