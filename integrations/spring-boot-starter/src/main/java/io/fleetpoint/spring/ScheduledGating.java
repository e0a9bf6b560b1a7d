package io.fleetpoint.spring;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.GateClosedException;
import io.fleetpoint.agent.Pass;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

/** Puts each run of a scheduled task behind the gate {@code scheduled}, whichever scheduler runs it. */
final class ScheduledGating implements SchedulingConfigurer {
    private static final Set<String> PERIODIC = Set.of("scheduleAtFixedRate", "scheduleWithFixedDelay");

    private final ObjectProvider<WiredGates> gates;
    private @Nullable Gate declared;
    private String incomplete = "";

    ScheduledGating(ObjectProvider<WiredGates> gates) {
        this.gates = gates;
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
        TaskScheduler scheduler =
                Objects.requireNonNull(registrar.getScheduler(), "Spring has set no scheduler to gate");
        ProxyFactory proxy = new ProxyFactory(TaskScheduler.class, advice());
        proxy.setTarget(scheduler);
        registrar.setTaskScheduler((TaskScheduler) proxy.getProxy());
    }

    /** Declares the gate, and gives the advice that puts a scheduler's tasks behind it. */
    MethodInterceptor advice() {
        Gate gate = gates.getObject().declare("scheduled");
        synchronized (this) {
            declared = gate;
            if (!incomplete.isEmpty()) {
                gate.incomplete(incomplete);
            }
        }
        return call -> {
            if (call.getMethod().getName().startsWith("schedule") && call.getArguments().length > 0) {
                Object[] arguments = call.getArguments();
                if (call.getMethod().getParameterTypes()[0] == Callable.class
                        && arguments[0] instanceof Callable<?> task) {
                    arguments[0] = gated(gate, task);
                } else if (arguments[0] instanceof Runnable task && !(task instanceof GatedTask)) {
                    ReactiveTasks.keepInsideUntilDone(gate, task);
                    arguments[0] = new GatedTask(
                            gate, task, PERIODIC.contains(call.getMethod().getName()));
                }
            }
            return call.proceed();
        };
    }

    /**
     * Marks the gate incomplete, now or once it is declared. An application that never declares it has nothing to mark.
     */
    synchronized void incomplete(String reason) {
        incomplete = reason;
        if (declared != null) {
            declared.incomplete(reason);
        }
    }

    private static Callable<?> gated(Gate gate, Callable<?> task) {
        return () -> {
            try (Pass pass = gate.enter()) {
                return task.call();
            }
        };
    }

    private record GatedTask(Gate gate, Runnable task, boolean periodic) implements SchedulingAwareRunnable {
        @Override
        public void run() {
            Pass entered;
            try {
                entered = gate.enter();
            } catch (GateClosedException refused) {
                // The gate has counted the refusal. The JDK would never again run a periodic task that throws.
                if (periodic) {
                    return;
                }
                throw refused;
            }
            try (Pass pass = entered) {
                task.run();
            }
        }

        @Override
        public @Nullable String getQualifier() {
            return task instanceof SchedulingAwareRunnable aware ? aware.getQualifier() : null;
        }

        @Override
        public String toString() {
            return task.toString();
        }
    }
}
