package io.fleetpoint.kafka.support;

import io.fleetpoint.agent.Gate;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A gated consumer. It is a proxy, since the interface gains and loses methods with each release of the client. */
public final class ConsumerProxy implements InvocationHandler {
    private static final Set<ConsumerProxy> OPEN = ConcurrentHashMap.newKeySet();

    private final Consumer<?, ?> consumer;
    private final GatedPoller<?, ?> poller;
    private final Supplier<PollLoop> loop;
    private final String clientId;

    private ConsumerProxy(Gate gate, Consumer<?, ?> consumer, Supplier<PollLoop> loop) {
        this.consumer = consumer;
        this.poller = new GatedPoller<>(gate, consumer);
        this.loop = loop;
        // The consumer tells its id in no other way.
        this.clientId = consumer.metrics().keySet().stream()
                .map(metric -> metric.tags().get("client-id"))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("");
    }

    /** The loop is asked for at each poll, on the polling thread. */
    @SuppressWarnings("unchecked")
    public static <K, V> Consumer<K, V> wrap(Gate gate, Consumer<K, V> consumer, Supplier<PollLoop> loop) {
        ConsumerProxy handler = new ConsumerProxy(gate, consumer, loop);
        OPEN.add(handler);
        return (Consumer<K, V>)
                Proxy.newProxyInstance(Consumer.class.getClassLoader(), new Class<?>[] {Consumer.class}, handler);
    }

    public static boolean isGated(Consumer<?, ?> consumer) {
        return Proxy.isProxyClass(consumer.getClass()) && Proxy.getInvocationHandler(consumer) instanceof ConsumerProxy;
    }

    /** The client ids of the gated consumers that are open in this JVM. */
    public static Set<String> clientIds() {
        return OPEN.stream().map(open -> open.clientId).collect(Collectors.toSet());
    }

    @Override
    @SuppressWarnings("unchecked")
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        try {
            return switch (method.getName()) {
                case "poll" ->
                    poller.poll(
                            arguments[0] instanceof Long millis ? Duration.ofMillis(millis) : (Duration) arguments[0],
                            loop.get());
                case "paused" -> poller.pausedByApplication();
                case "pause" -> {
                    method.invoke(consumer, arguments);
                    poller.applicationPaused((Collection<TopicPartition>) arguments[0]);
                    yield null;
                }
                case "resume" -> {
                    method.invoke(consumer, arguments);
                    poller.applicationResumed((Collection<TopicPartition>) arguments[0]);
                    yield null;
                }
                case "close" -> {
                    try (poller) {
                        yield method.invoke(consumer, arguments);
                    } finally {
                        OPEN.remove(this);
                    }
                }
                case "equals" -> proxy == arguments[0];
                default -> method.invoke(consumer, arguments);
            };
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
