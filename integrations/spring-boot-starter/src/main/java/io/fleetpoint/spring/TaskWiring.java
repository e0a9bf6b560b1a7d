package io.fleetpoint.spring;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.calls.PassExecutor;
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
    ThreadPoolTaskExecutorCustomizer fleetpointPooledTasks(
            WiredGates gates, ObjectProvider<Gate> own, ObjectProvider<TaskDecorator> decorator) {
        return executor -> executor.setTaskDecorator(carrying(gates, own, decorator));
    }

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.executor.enabled", matchIfMissing = true)
    SimpleAsyncTaskExecutorCustomizer fleetpointVirtualTasks(
            WiredGates gates, ObjectProvider<Gate> own, ObjectProvider<TaskDecorator> decorator) {
        return executor -> executor.setTaskDecorator(carrying(gates, own, decorator));
    }

    /** An executor takes one decorator, so this one applies the application's too. */
    private static TaskDecorator carrying(
            WiredGates gates, ObjectProvider<Gate> own, ObjectProvider<TaskDecorator> decorator) {
        own.forEach(gate -> gates.declare(gate.name()));
        TaskDecorator first = decorator.getIfUnique(() -> task -> task);
        return task -> PassExecutor.carry(first.decorate(task), gates.all());
    }
}
