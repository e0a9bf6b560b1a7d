package io.fleetpoint.kafka;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.kafka.support.ConsumerProxy;
import io.fleetpoint.kafka.support.PollLoop;
import org.apache.kafka.clients.consumer.Consumer;

/**
 * Puts a consumer's records behind the gate {@code kafka}, from the poll that returns them to the next poll. During
 * a pause, polls go on and return nothing, so the consumer stays in its group.
 */
public final class GatedConsumer {
    /** The name of the gate. */
    public static final String GATE = "kafka";

    private GatedConsumer() {}

    /** Returns the consumer as it is, if the agent is inert. */
    public static <K, V> Consumer<K, V> wrap(Fleetpoint agent, Consumer<K, V> consumer) {
        Gate gate = agent.gate(GATE);
        return gate.isInert() ? consumer : ConsumerProxy.wrap(gate, consumer, () -> PollLoop.PLAIN);
    }
}
