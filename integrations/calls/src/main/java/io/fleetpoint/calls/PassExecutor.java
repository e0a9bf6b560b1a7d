package io.fleetpoint.calls;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import io.fleetpoint.calls.support.TaskWithPasses;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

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
        return forks.isEmpty() ? task : new TaskWithPasses(task, forks);
    }

    @Override
    public void execute(Runnable task) {
        Runnable carried = carry(task, gates);
        try {
            executor.execute(carried);
        } catch (Throwable rejected) {
            if (carried instanceof TaskWithPasses unrun && carried != task) {
                unrun.abandon();
            }
            throw rejected;
        }
    }
}
