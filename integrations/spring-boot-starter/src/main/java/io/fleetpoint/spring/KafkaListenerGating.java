package io.fleetpoint.spring;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.kafka.support.ConsumerProxy;
import org.apache.kafka.clients.consumer.Consumer;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ApplicationListener;
import org.springframework.kafka.event.ConsumerStartingEvent;
import org.springframework.kafka.event.ConsumerStoppedEvent;
import org.springframework.kafka.event.KafkaEvent;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;

/**
 * Gates a listener container as its consumer starts, whichever factory made that consumer. The event comes on the
 * consumer's thread, before its first poll.
 */
final class KafkaListenerGating implements ApplicationListener<KafkaEvent> {
    private final Gate gate;
    private final UngatedConsumers ungated;

    KafkaListenerGating(Gate gate, UngatedConsumers ungated) {
        this.gate = gate;
        this.ungated = ungated;
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    @Override
    public void onApplicationEvent(KafkaEvent event) {
        if (gate.isInert() || !(event.getSource() instanceof KafkaMessageListenerContainer<?, ?> container)) {
            return;
        }
        if (event instanceof ConsumerStartingEvent) {
            gate(container);
        } else if (event instanceof ConsumerStoppedEvent) {
            KafkaListenerLoop.end();
        }
    }

    private void gate(KafkaMessageListenerContainer<?, ?> container) {
        try {
            // Spring Kafka has no getters for the state of a running consumer.
            var running = new DirectFieldAccessor(
                    requireNonNull(new DirectFieldAccessor(container).getPropertyValue("listenerConsumer")));
            var consumer = (Consumer<?, ?>) requireNonNull(running.getPropertyValue("consumer"));
            if (!ConsumerProxy.isGated(consumer)) {
                running.setPropertyValue(
                        "consumer", ConsumerProxy.wrap(gate, consumer, KafkaListenerLoop::ofThisThread));
            }
            KafkaListenerLoop.begin(container, running);
        } catch (RuntimeException e) {
            ungated.failed("cannot gate a listener container of this Spring Kafka: " + e);
        }
    }
}
