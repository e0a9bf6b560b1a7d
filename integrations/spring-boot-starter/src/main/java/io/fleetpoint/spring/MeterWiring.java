package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Stands apart from {@link GateMeters}, which cannot be loaded without Micrometer. */
@ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
@Configuration(proxyBeanMethods = false)
final class MeterWiring {
    @Bean
    GateMeters fleetpointMeters(Fleetpoint agent) {
        return new GateMeters(agent);
    }
}
