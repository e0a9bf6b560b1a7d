package io.fleetpoint.calls;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An executor whose tasks carry the submitting thread's passes. A pause waits for such a task, queued or running,
 * and the task may enter paused gates and make calls as its submitter could.
 */
public final class PassExecutor implements Executor {
    private final Executor executor;
    private final List<Gate> gates;

    private PassExecutor(Executor executor, List<Gate> gates) {
        this.executor = executor;
        this.gates = gates;
    }

    /** Carries the passes that a submitter holds on any of these gates. */
    public static Executor wrap(Executor executor, Gate... gates) {
        return new PassExecutor(executor, List.of(gates));
    }

    /**
     * The task with this thread's passes on these gates, for an executor that cannot be wrapped. They close when it
     * has run once. If it is dropped instead, they fail every pause until the garbage collector has found it.
     */
    public static Runnable carry(Runnable task, Iterable<Gate> gates) {
        List<Pass> forks = new ArrayList<>();
        for (Gate gate : gates) {
            if (!gate.isInert()) {
                gate.forkHeld().ifPresent(forks::add);
            }
        }
        return forks.isEmpty() ? task : new Carried(task, forks);
    }

    @Override
    public void execute(Runnable task) {
        Runnable carried = carry(task, gates);
        try {
            executor.execute(carried);
        } catch (Throwable rejected) {
            if (carried instanceof Carried unrun && carried != task) {
                unrun.abandon();
            }
            throw rejected;
        }
    }

    private static final class Carried implements Runnable {
        private static final Cleaner DROPPED = Cleaner.create();

        private final Runnable task;
        private final List<Pass> forks;
        private final Cleaner.Cleanable closeForks;
        private final AtomicBoolean spent = new AtomicBoolean();

        Carried(Runnable task, List<Pass> forks) {
            this.task = task;
            this.forks = forks;
            closeForks = DROPPED.register(this, () -> forks.forEach(Pass::close));
        }

        @Override
        public void run() {
            if (spent.getAndSet(true)) {
                throw new IllegalStateException("a task that carries passes runs only once: " + task);
            }
            List<Pass> attached = new ArrayList<>();
            try {
                forks.forEach(fork -> attached.add(fork.attach()));
                task.run();
            } finally {
                attached.forEach(Pass::close);
                closeForks.clean();
                Reference.reachabilityFence(this);
            }
        }

        void abandon() {
            if (!spent.getAndSet(true)) {
                closeForks.clean();
            }
        }
    }
}
