package io.fleetpoint.spring;

import io.fleetpoint.kafka.GatedConsumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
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
                    gate(factory, gates.getObject());
                }
                return bean;
            }
        };
    }

    private static <K, V> void gate(ConsumerFactory<K, V> factory, WiredGates gates) {
        gates.declare(GatedConsumer.GATE);
        factory.addPostProcessor(consumer -> GatedConsumer.wrap(gates.agent(), consumer));
    }
}
