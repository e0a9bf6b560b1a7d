package io.fleetpoint.agent.internal.runtime;

import io.fleetpoint.agent.internal.protocol.HookCall;
import io.fleetpoint.agent.internal.protocol.Ports;
import io.fleetpoint.agent.internal.stack.TopFrames;
import io.fleetpoint.proto.Text;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs hooks, and interrupts or locates the thread of one. */
final class HookThreads {
    private static final int MAX_FRAMES = 64;
    private static final int MAX_FRAME_CHARS = 512;

    private final ExecutorService pool = AgentThreads.onDemand("hook");
    private final Map<HookCall, Running> running = new ConcurrentHashMap<>();

    /** Its monitor keeps an interrupt from reaching the thread's next task, and is never held across a hook. */
    private static final class Running {
        private volatile @Nullable Thread thread;
        private boolean abandoned;

        synchronized boolean begin() {
            thread = Thread.currentThread();
            return !abandoned;
        }

        synchronized void end() {
            thread = null;
            Thread.interrupted();
        }

        synchronized void abandon() {
            abandoned = true;
            if (thread != null) {
                thread.interrupt();
            }
        }
    }

    /** Runs the hook, and then passes on what it threw, or null. */
    void start(HookCall call, Consumer<@Nullable String> returned) {
        Running hook = new Running();
        running.put(call, hook);
        try {
            pool.execute(() -> run(call, hook, returned));
        } catch (RuntimeException | OutOfMemoryError e) {
            running.remove(call);
            throw e;
        }
    }

    /**
     * Interrupts from a thread of the pool: interrupting one that is inside a channel closes that channel on the
     * interrupter's thread, which may block.
     */
    void abandon(HookCall call) {
        Running hook = running.get(call);
        if (hook != null) {
            pool.execute(hook::abandon);
        }
    }

    Ports.ThreadStack locate(HookCall call) {
        Running hook = running.get(call);
        Thread thread = hook == null ? null : hook.thread;
        List<String> stack = thread == null
                ? List.of()
                : TopFrames.of(thread, MAX_FRAMES).stream()
                        .map(frame -> Text.clip(frame.toString(), MAX_FRAME_CHARS))
                        .toList();
        return new Ports.ThreadStack("fleetpoint-hook (" + call + ")", stack);
    }

    void shutdown() {
        pool.shutdown();
    }

    private void run(HookCall call, Running hook, Consumer<@Nullable String> returned) {
        String thrown = "something that could not be described";
        try {
            if (hook.begin()) {
                call.run();
            }
            thrown = null;
        } catch (Throwable e) {
            thrown = Objects.requireNonNullElse(e.toString(), thrown);
        } finally {
            hook.end();
            running.remove(call);
            returned.accept(thrown);
        }
    }
}
