package io.fleetpoint.coordinator.metrics;

import io.fleetpoint.coordinator.api.Change;
import io.fleetpoint.coordinator.api.OperationView;
import io.fleetpoint.coordinator.api.Timings;
import io.fleetpoint.coordinator.core.Gauges;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Counts what this node decides as leader, on the loop; any thread may scrape. */
public final class Metrics implements AutoCloseable {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private static final Duration[] BUCKETS = IntStream.of(
                    1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 120_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final GateMeters gates = new GateMeters(registry);
    private final Counter merged = Counter.builder("fleetpoint.requests.merged")
            .description("Requests that joined an equal operation")
            .register(registry);
    private volatile Reading reading = new Reading(false, 0, Gauges.NONE);
    private String lastSafepointId = "";

    /** The core's state at one instant. */
    public record Reading(boolean leading, long term, Gauges gauges) {}

    public Metrics() {
        gauge("leader", "1 on the node that leads", () -> reading.leading() ? 1 : 0)
                .register(registry);
        gauge("term", "The latest leader's term", () -> reading.term()).register(registry);
        gauge("agents", "Agents in the roster", () -> reading.gauges().connected())
                .tag("state", "connected")
                .register(registry);
        gauge("agents", "Agents in the roster", () -> reading.gauges().lost())
                .tag("state", "lost")
                .register(registry);
        gauge("queue.depth", "Queued operations", () -> reading.gauges().queueDepth())
                .register(registry);
        gauge(
                        "queue.oldest.seconds",
                        "Age of the oldest queued operation",
                        () -> reading.gauges().queueOldestMillis() / 1e3)
                .register(registry);
        // A series must exist at zero for its first increase to show in a rate.
        List.of("intact", "broken", "unconfirmed", "aborted").forEach(this::pauses);
        for (String type : List.of("pause", "force-safepoint")) {
            List.of("succeeded", "failed").forEach(state -> operations(type, state));
            reaching(type);
            stopped(type);
        }
        new JvmMemoryMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    public void count(Change change) {
        OperationView operation = change.operation();
        if (change.kind().equals("request-merged")) {
            merged.increment();
        } else if (operation != null && operation.ended() && change.kind().equals("operation-" + operation.state())) {
            operations(operation.type(), operation.state()).increment();
            if (operation.verdict() != null) {
                pauses(operation.verdict()).increment();
            }
            countStop(operation);
        }
    }

    /** Operations that shared a stop end together, and it counts once. */
    private void countStop(OperationView operation) {
        Timings timings = operation.timings();
        String safepointId = operation.safepointId();
        if (timings == null || safepointId == null || safepointId.equals(lastSafepointId)) {
            return;
        }
        lastSafepointId = safepointId;
        if (timings.reachingMillis() != null) {
            reaching(operation.type()).record(Math.round(timings.reachingMillis() * 1e6), TimeUnit.NANOSECONDS);
        }
        if (timings.stoppedMillis() != null) {
            stopped(operation.type()).record(Math.round(timings.stoppedMillis() * 1e6), TimeUnit.NANOSECONDS);
        }
    }

    public synchronized String scrape(Reading now) {
        reading = now;
        gates.show(now.gauges().gates());
        return registry.scrape();
    }

    private static Gauge.Builder<Supplier<Number>> gauge(String name, String description, Supplier<Number> value) {
        return Gauge.builder("fleetpoint." + name, value).description(description);
    }

    private Counter operations(String type, String state) {
        return Counter.builder("fleetpoint.operations")
                .description("Operations that ended")
                .tags("type", type, "state", state)
                .register(registry);
    }

    private Counter pauses(String verdict) {
        return Counter.builder("fleetpoint.pauses")
                .description("Pauses that ended")
                .tag("verdict", verdict)
                .register(registry);
    }

    private Timer reaching(String type) {
        return timer("fleetpoint.reaching", "From the first CLOSE until every agent was sealed", type);
    }

    private Timer stopped(String type) {
        return timer("fleetpoint.stopped", "From the first CLOSE until every agent had resumed", type);
    }

    private Timer timer(String name, String description, String type) {
        return Timer.builder(name)
                .description(description)
                .tag("type", type)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    @Override
    public void close() {
        registry.close();
    }
}
