package io.fleetpoint.spring;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.PassExecutor;
import io.fleetpoint.calls.internal.Carried;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionHandler;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskDecorator;

@Configuration(proxyBeanMethods = false)
final class TaskWiring {
    @Bean
    @ConditionalOnProperty(name = "fleetpoint.scheduled.enabled", matchIfMissing = true)
    ScheduledGating fleetpointScheduled(WiredGates gates) {
        return new ScheduledGating(gates);
    }

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.executor.enabled", matchIfMissing = true)
    ThreadPoolTaskExecutorCustomizer fleetpointPooledTasks(WiredGates gates, ObjectProvider<Gate> own) {
        return executor -> {
            executor.setTaskDecorator(carrying(gates, own, executor));
            executor.setRejectedExecutionHandler(abandoning(
                    (RejectedExecutionHandler) requireNonNull(setting(executor, "rejectedExecutionHandler"))));
        };
    }

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.executor.enabled", matchIfMissing = true)
    SimpleAsyncTaskExecutorCustomizer fleetpointVirtualTasks(WiredGates gates, ObjectProvider<Gate> own) {
        return executor -> executor.setTaskDecorator(carrying(gates, own, executor));
    }

    /** An executor takes one decorator, so this one applies the application's too. */
    private static TaskDecorator carrying(WiredGates gates, ObjectProvider<Gate> own, Executor executor) {
        own.forEach(gate -> gates.declare(gate.name()));
        TaskDecorator first = setting(executor, "taskDecorator") instanceof TaskDecorator given ? given : task -> task;
        return task -> PassExecutor.carry(first.decorate(task), gates.all());
    }

    private static RejectedExecutionHandler abandoning(RejectedExecutionHandler handler) {
        return (task, pool) -> {
            try {
                handler.rejectedExecution(task, pool);
            } catch (RuntimeException rejected) {
                if (task instanceof Carried unrun) {
                    unrun.abandon();
                }
                throw rejected;
            }
        };
    }

    /** Spring's executors have no getters for these. */
    private static @Nullable Object setting(Executor executor, String field) {
        return new DirectFieldAccessor(executor).getPropertyValue(field);
    }
}
