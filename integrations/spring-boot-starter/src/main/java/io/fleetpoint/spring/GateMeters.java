package io.fleetpoint.spring;

import io.fleetpoint.agent.Fleetpoint;
import io.fleetpoint.agent.GateFigures;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Gives each gate's figures to Micrometer. A gate that is made later is found when any of them is read. */
final class GateMeters implements MeterBinder {
    /** One scrape reads many meters, and needs only one count of the passes. */
    private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Fleetpoint agent;
    private final List<MeterRegistry> registries = new CopyOnWriteArrayList<>();
    private final Map<String, GateFigures> latest = new ConcurrentHashMap<>();
    private volatile long readNanos;

    GateMeters(Fleetpoint agent) {
        this.agent = agent;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        registries.add(registry);
        refresh();
        latest.keySet().forEach(gate -> register(registry, gate));
        Gauge.builder("fleetpoint.gates", this, meters -> meters.figures().size())
                .register(registry);
    }

    private Map<String, GateFigures> figures() {
        if (System.nanoTime() - readNanos > FRESH_NANOS) {
            refresh();
        }
        return latest;
    }

    private void refresh() {
        readNanos = System.nanoTime();
        for (GateFigures gate : agent.gates()) {
            if (latest.put(gate.name(), gate) == null) {
                registries.forEach(registry -> register(registry, gate.name()));
            }
        }
    }

    private void register(MeterRegistry registry, String gate) {
        Tags tags = Tags.of("gate", gate);
        registry.gauge("fleetpoint.gate.inside", tags, this, reading(gate, GateFigures::inside));
        registry.gauge("fleetpoint.gate.waiting", tags, this, reading(gate, GateFigures::waiting));
        FunctionCounter.builder("fleetpoint.gate.refused", this, reading(gate, GateFigures::refused))
                .tags(tags)
                .register(registry);
        Gauge.builder(
                        "fleetpoint.gate.oldest.pass",
                        this,
                        reading(gate, now -> now.oldestPass().toMillis() / 1e3))
                .tags(tags)
                .baseUnit("seconds")
                .register(registry);
    }

    private static ToDoubleFunction<GateMeters> reading(String gate, ToDoubleFunction<GateFigures> figure) {
        return meters ->
                figure.applyAsDouble(Objects.requireNonNull(meters.figures().get(gate)));
    }
}
