package io.fleetpoint.coordinator.metrics;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.proto.link.JvmTotals;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The workers' own safepoints and collections, by app. The series exist only on the leader. */
final class WorkerMeters {
    private final MeterRegistry registry;
    private final Map<String, List<Meter>> shown = new HashMap<>();
    private Map<String, JvmTotals> totals = Map.of();

    WorkerMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    void show(Map<String, JvmTotals> now) {
        totals = now;
        for (String app : List.copyOf(shown.keySet())) {
            if (!now.containsKey(app)) {
                requireNonNull(shown.remove(app)).forEach(registry::remove);
            }
        }
        now.keySet()
                .forEach(app -> shown.computeIfAbsent(
                        app,
                        unused -> List.of(
                                counter(app, "safepoints", "HotSpot's own safepoints", jvm ->
                                        (double) jvm.getSafepoints()),
                                counter(
                                        app,
                                        "safepoint.seconds",
                                        "Time at HotSpot's own safepoints",
                                        jvm -> jvm.getSafepointNanos() / 1e9),
                                counter(app, "collections", "Garbage collections", jvm ->
                                        (double) jvm.getCollections()),
                                counter(
                                        app,
                                        "collection.seconds",
                                        "Time in collections' pauses",
                                        jvm -> jvm.getCollectionNanos() / 1e9))));
    }

    private Meter counter(String app, String name, String description, ToDoubleFunction<JvmTotals> value) {
        return FunctionCounter.builder(
                        "fleetpoint.worker." + name,
                        this,
                        meters -> value.applyAsDouble(meters.totals.getOrDefault(app, JvmTotals.getDefaultInstance())))
                .description(description)
                .tag("app", app)
                .register(registry);
    }
}
