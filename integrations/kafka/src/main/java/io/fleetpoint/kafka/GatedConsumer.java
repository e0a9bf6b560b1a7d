package io.fleetpoint.kafka;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.Gate;
import io.fleetpoint.agent.Pass;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collection;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Puts a consumer's records behind the gate {@code kafka}, from the poll that returns them to the next poll. During
 * a pause, polls go on and return nothing, so the consumer stays in its group.
 */
public final class GatedConsumer {
    /** The name of the gate. */
    public static final String GATE = "kafka";

    private GatedConsumer() {}

    /** Returns the consumer as it is, if the agent is inert. */
    @SuppressWarnings("unchecked")
    public static <K, V> Consumer<K, V> wrap(Fleetpoint agent, Consumer<K, V> consumer) {
        Gate gate = agent.gate(GATE);
        if (gate.isInert()) {
            return consumer;
        }
        // A proxy, since the interface gains and loses methods with each release of the client.
        Polls<K, V> polls = new Polls<>(gate, consumer);
        return (Consumer<K, V>) Proxy.newProxyInstance(
                Consumer.class.getClassLoader(), new Class<?>[] {Consumer.class}, (proxy, method, arguments) -> {
                    Pass.Region<@Nullable Object, Exception> call = () -> method.invoke(consumer, arguments);
                    try {
                        return switch (method.getName()) {
                            case "poll" ->
                                polls.poll(
                                        arguments[0] instanceof Long millis
                                                ? Duration.ofMillis(millis)
                                                : (Duration) arguments[0]);
                            case "paused" -> polls.pausedByApplication();
                            case "pause", "resume" -> {
                                call.run();
                                polls.leaveToApplication((Collection<TopicPartition>) arguments[0]);
                                yield null;
                            }
                            case "close" -> {
                                try (polls) {
                                    yield call.run();
                                }
                            }
                            case "equals" -> proxy == arguments[0];
                            default -> call.run();
                        };
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }
}
