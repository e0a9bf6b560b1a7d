package io.fleetpoint.calls.support;

import io.fleetpoint.agent.Pass;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A task with passes, which close once it has run or has been abandoned. */
public final class TaskWithPasses implements Runnable {
    private static final Cleaner DROPPED = Cleaner.create();

    private final Runnable task;
    private final List<Pass> forks;
    private final Cleaner.Cleanable closeForks;
    private final AtomicBoolean spent = new AtomicBoolean();

    public TaskWithPasses(Runnable task, List<Pass> forks) {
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

    public void abandon() {
        if (!spent.getAndSet(true)) {
            closeForks.clean();
        }
    }
}
