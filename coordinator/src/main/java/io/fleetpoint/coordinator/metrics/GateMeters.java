package io.fleetpoint.coordinator.metrics;

import static java.util.Objects.requireNonNull;

import io.fleetpoint.coordinator.core.model.Gauges.GateTotals;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The series of each app's gates. Workers choose those names, so past a limit the rest share one series. */
final class GateMeters {
    static final int MAX_GATES = 1000;

    /** No app or gate can have this name. */
    private static final Tags OTHER = Tags.of("app", "(other)", "gate", "(other)");

    private final MeterRegistry registry;
    private final Map<Tags, Series> shown = new HashMap<>();

    private static final class Series {
        List<Meter> meters = List.of();
        long waiting;
        long refused;
        long oldestPassMillis;
    }

    GateMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    void show(List<GateTotals> gates) {
        Set<Tags> present = gates.stream().map(GateMeters::tagsOf).collect(Collectors.toSet());
        for (Tags tags : List.copyOf(shown.keySet())) {
            if (!present.contains(tags) && !(tags.equals(OTHER) && gates.size() > MAX_GATES)) {
                requireNonNull(shown.remove(tags)).meters.forEach(registry::remove);
            }
        }
        for (Series series : shown.values()) {
            series.waiting = 0;
            series.refused = 0;
            series.oldestPassMillis = 0;
        }
        for (GateTotals gate : gates) {
            Tags tags = tagsOf(gate);
            int named = shown.size() - (shown.containsKey(OTHER) ? 1 : 0);
            Series series =
                    shown.computeIfAbsent(shown.containsKey(tags) || named < MAX_GATES ? tags : OTHER, this::register);
            series.waiting += gate.waiting();
            series.refused += gate.refused();
            series.oldestPassMillis = Math.max(series.oldestPassMillis, gate.oldestPassMillis());
        }
    }

    private static Tags tagsOf(GateTotals gate) {
        return Tags.of("app", gate.app(), "gate", gate.gate());
    }

    private Series register(Tags tags) {
        Series series = new Series();
        series.meters = List.of(
                Gauge.builder("fleetpoint.gate.waiting", series, s -> (double) s.waiting)
                        .description("Work waiting at the gate")
                        .tags(tags)
                        .register(registry),
                Gauge.builder("fleetpoint.gate.oldest.pass.seconds", series, s -> s.oldestPassMillis / 1e3)
                        .description("Age of the oldest work inside the gate")
                        .tags(tags)
                        .register(registry),
                FunctionCounter.builder("fleetpoint.gate.refused", series, s -> (double) s.refused)
                        .description("Work that the gate turned away")
                        .tags(tags)
                        .register(registry));
        return series;
    }
}
