package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.proto.Durations;
import io.fleetpoint.proto.Text;
import io.fleetpoint.proto.link.Straggler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs hooks one at a time, in order, and gives up on one that outlasts its timeout. */
final class HookQueue {
    /**
     * Each hung hook keeps a thread. The limit is doubled for {@code onResume}, since it undoes what the other hooks
     * stopped.
     */
    static final int MAX_HUNG = 8;

    private static final int MAX_FAILURE_CHARS = 512;

    private final Ports ports;
    private final Duration timeout;
    private final Deque<HookCall> queue = new ArrayDeque<>();
    private final Set<HookCall> hung = new HashSet<>();
    private @Nullable HookCall running;
    private long startedNanos;

    HookQueue(Ports ports, Duration timeout) {
        this.ports = ports;
        this.timeout = timeout;
    }

    void add(HookCall call) {
        queue.add(call);
    }

    /** Drops calls that have not started. */
    void drop(Predicate<HookCall> unwanted) {
        queue.removeIf(unwanted);
    }

    boolean isIdle() {
        return running == null && queue.isEmpty();
    }

    void advance(long nowNanos) {
        if (running != null && nowNanos - startedNanos >= timeout.toNanos()) {
            HookCall late = running;
            hung.add(late);
            end(late, "did not return within " + Durations.format(timeout));
            ports.abandonHook(late);
        }
        while (running == null && !queue.isEmpty()) {
            start(queue.remove(), nowNanos);
        }
    }

    void returned(HookCall call, @Nullable String thrown) {
        if (call.equals(running)) {
            end(call, thrown == null ? null : "threw " + thrown);
        } else if (hung.remove(call)) {
            call.owner.hookReturnedLate(call);
        }
    }

    Optional<Straggler> straggler(long nowNanos) {
        if (running == null) {
            return Optional.empty();
        }
        Ports.ThreadStack where = ports.locateHook(running);
        return Optional.of(Straggler.newBuilder()
                .setGate(running.gate)
                .setThread(where.thread())
                .setAgeMillis((nowNanos - startedNanos) / 1_000_000)
                .addAllStack(where.stack())
                .build());
    }

    private void start(HookCall call, long nowNanos) {
        running = call;
        startedNanos = nowNanos;
        if (hung.size() >= (call.kind == HookCall.Kind.RESUME ? 2 * MAX_HUNG : MAX_HUNG)) {
            end(call, "was not run, because " + hung.size() + " earlier hooks still hang");
            return;
        }
        try {
            ports.startHook(call);
        } catch (RuntimeException | OutOfMemoryError e) {
            end(call, "got no thread: " + e);
        }
    }

    /**
     * The owner is told before the queue looks idle. If that fails for lack of memory, the call must not pass for a
     * success.
     */
    private void end(HookCall call, @Nullable String failure) {
        call.owner.hookEnded(call, failure == null ? null : Text.clip(call + " " + failure, MAX_FAILURE_CHARS));
        running = null;
    }
}
