package io.fleetpoint.spring;

import io.fleetpoint.agent.Gate;
import io.fleetpoint.kafka.support.ConsumerProxy;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Keeps the gate incomplete while this JVM has a Kafka consumer that is not behind it. Every consumer registers an
 * MBean, however it was made. A consumer is reported only when two scans in a row find it, since even a gated one
 * exists for a moment before it is wrapped.
 */
final class UngatedConsumers implements AutoCloseable {
    private static final long LOOK_MILLIS = 500;

    private final Gate gate;
    private final List<String> excluded;
    private final ObjectName consumers;
    private final ScheduledExecutorService timer;
    private final ScheduledFuture<?> looks;
    private Set<String> suspects = Set.of();
    private String failure = "";
    private String reason = "";

    UngatedConsumers(Gate gate, List<String> excluded) {
        this.gate = gate;
        this.excluded = excluded;
        try {
            consumers = new ObjectName("kafka.consumer:type=app-info,id=*");
        } catch (MalformedObjectNameException e) {
            throw new AssertionError(e);
        }
        var threads = new CustomizableThreadFactory("fleetpoint-kafka-consumers-");
        threads.setDaemon(true);
        timer = Executors.newSingleThreadScheduledExecutor(threads);
        looks = timer.scheduleWithFixedDelay(this::look, LOOK_MILLIS, LOOK_MILLIS, TimeUnit.MILLISECONDS);
        gate.prepare(this::vetoIfAny);
    }

    /** Makes the gate incomplete for good. */
    synchronized void failed(String why) {
        failure = why;
        declare(why);
    }

    @Override
    public void close() {
        looks.cancel(false);
        timer.shutdown();
    }

    private synchronized void look() {
        Set<String> now = ungated();
        Set<String> twice = new TreeSet<>(now);
        twice.retainAll(suspects);
        suspects = now;
        declare(twice.isEmpty() ? failure : describe(twice));
    }

    /** A pause may be asked for before the second look. */
    private void vetoIfAny() throws InterruptedException {
        Set<String> found = ungated();
        if (!found.isEmpty()) {
            Thread.sleep(LOOK_MILLIS);
            found.retainAll(ungated());
        }
        if (!found.isEmpty()) {
            throw new IllegalStateException(describe(found));
        }
    }

    private void declare(String why) {
        if (!why.equals(reason)) {
            reason = why;
            gate.incomplete(why);
        }
    }

    private Set<String> ungated() {
        Set<String> gated = ConsumerProxy.clientIds();
        Set<String> ids = new TreeSet<>();
        for (ObjectName name : ManagementFactory.getPlatformMBeanServer().queryNames(consumers, null)) {
            String text = name.getKeyProperty("id");
            String id = text.startsWith("\"") ? ObjectName.unquote(text) : text;
            if (!gated.contains(id) && excluded.stream().noneMatch(id::startsWith)) {
                ids.add(id);
            }
        }
        return ids;
    }

    private static String describe(Set<String> ids) {
        return "a Kafka consumer is not gated; wrap it, or list its client id in fleetpoint.kafka.exclude: "
                + String.join(", ", ids);
    }
}
