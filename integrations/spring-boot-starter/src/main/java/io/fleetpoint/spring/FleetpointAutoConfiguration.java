package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;

/** Provides a {@link Fleetpoint} bean. Without {@code fleetpoint.coordinator} it is inert, and nothing is wired. */
@AutoConfiguration(before = ApplicationAvailabilityAutoConfiguration.class)
public final class FleetpointAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    Fleetpoint fleetpoint(Environment environment) {
        return AgentProperties.builder(environment).start();
    }

    @Configuration(proxyBeanMethods = false)
    @Conditional(HasCoordinator.class)
    @Import({
        HttpWiring.class,
        JdbcWiring.class,
        TaskWiring.class,
        CallWiring.class,
        KafkaWiring.class,
        MeterWiring.class
    })
    static class Wiring {
        @Bean
        @ConditionalOnMissingBean(ApplicationAvailability.class)
        RollingAvailability applicationAvailability(Fleetpoint agent) {
            return new RollingAvailability(agent);
        }

        @Bean
        WiredGates fleetpointGates(Fleetpoint agent) {
            return new WiredGates(agent);
        }
    }

    static final class HasCoordinator implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return StringUtils.hasText(context.getEnvironment().getProperty("fleetpoint.coordinator"));
        }
    }
}
