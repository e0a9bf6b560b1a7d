package io.fleetpoint.spring;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.kafka.GatedConsumer;
import io.fleetpoint.kafka.support.ConsumerProxy;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.kafka.core.ConsumerFactory;

@ConditionalOnClass(ConsumerFactory.class)
@ConditionalOnProperty(name = "fleetpoint.kafka.enabled", matchIfMissing = true)
@Configuration(proxyBeanMethods = false)
final class KafkaWiring {
    private KafkaWiring() {}

    @Bean
    static BeanPostProcessor fleetpointConsumers(ObjectProvider<WiredGates> gates) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof ConsumerFactory<?, ?> factory) {
                    gate(factory, gates.getObject().declare(GatedConsumer.GATE));
                }
                return bean;
            }
        };
    }

    @Bean
    @Lazy(false)
    static UngatedConsumers fleetpointUngatedConsumers(WiredGates gates, Environment environment) {
        return new UngatedConsumers(
                gates.declare(GatedConsumer.GATE),
                AgentProperties.list(environment, "fleetpoint.kafka.exclude", List.of()));
    }

    @Bean
    static KafkaListenerGating fleetpointListenerContainers(WiredGates gates, UngatedConsumers ungated) {
        return new KafkaListenerGating(gates.declare(GatedConsumer.GATE), ungated);
    }

    private static <K, V> void gate(ConsumerFactory<K, V> factory, Gate gate) {
        if (!gate.isInert()) {
            factory.addPostProcessor(consumer -> ConsumerProxy.wrap(gate, consumer, KafkaListenerLoop.ofNewConsumer()));
        }
    }
}
