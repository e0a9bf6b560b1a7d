package io.fleetpoint.spring;

import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

@Configuration(proxyBeanMethods = false)
final class TaskWiring {
    private TaskWiring() {}

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.scheduled.enabled", matchIfMissing = true)
    static BeanPostProcessor fleetpointSchedulers(ConfigurableListableBeanFactory beans, Environment environment) {
        var scheduled = new ScheduledGating(beans.getBeanProvider(WiredGates.class));
        // Spring lists this after every defined bean, so no other configurer can replace the scheduler that it gates.
        beans.registerSingleton("fleetpointScheduled", scheduled);
        return new SchedulerBeanGating(
                beans, scheduled, AgentProperties.list(environment, "fleetpoint.scheduled.exclude", List.of()));
    }

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.executor.enabled", matchIfMissing = true)
    static ExecutorGating fleetpointExecutors(ObjectProvider<WiredGates> gates, Environment environment) {
        return new ExecutorGating(gates, AgentProperties.list(environment, "fleetpoint.executor.exclude", List.of()));
    }

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.executor.enabled", matchIfMissing = true)
    static ThreadPoolTaskExecutorCustomizer fleetpointPooledTasks(ExecutorGating executors) {
        return executors::carryPasses;
    }

    @Bean
    @ConditionalOnProperty(name = "fleetpoint.executor.enabled", matchIfMissing = true)
    static SimpleAsyncTaskExecutorCustomizer fleetpointVirtualTasks(ExecutorGating executors) {
        return executors::carryPasses;
    }
}
