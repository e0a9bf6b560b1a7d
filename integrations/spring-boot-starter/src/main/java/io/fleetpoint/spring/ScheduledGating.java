package io.fleetpoint.spring;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.scheduling.SchedulingAwareRunnable;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;

/** Puts each run of a scheduled method behind the gate {@code scheduled}, whichever scheduler runs it. */
final class ScheduledGating implements SchedulingConfigurer {
    private final WiredGates gates;

    ScheduledGating(WiredGates gates) {
        this.gates = gates;
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
        Gate gate = gates.declare("scheduled");
        TaskScheduler scheduler =
                Objects.requireNonNull(registrar.getScheduler(), "Spring has set no scheduler to gate");
        ProxyFactory proxy = new ProxyFactory(TaskScheduler.class, (MethodInterceptor) call -> {
            Object[] arguments = call.getArguments();
            if (arguments.length > 0 && arguments[0] instanceof Runnable task) {
                arguments[0] = new GatedTask(gate, task);
            }
            return call.proceed();
        });
        proxy.setTarget(scheduler);
        registrar.setTaskScheduler((TaskScheduler) proxy.getProxy());
    }

    private record GatedTask(Gate gate, Runnable task) implements SchedulingAwareRunnable {
        @Override
        public void run() {
            try (Pass pass = gate.enter()) {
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
