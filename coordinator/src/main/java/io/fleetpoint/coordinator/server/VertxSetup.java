package io.fleetpoint.coordinator.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.dns.AddressResolverOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.micrometer.Label;
import io.vertx.micrometer.MetricsDomain;
import io.vertx.micrometer.MicrometerMetricsFactory;
import io.vertx.micrometer.MicrometerMetricsOptions;
import java.util.EnumSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** One loop, a few workers, and the HTTP server's metrics. */
final class VertxSetup {
    private VertxSetup() {}

    static Vertx start(MeterRegistry meters) {
        // Callers choose the method and the path, so only the status may be a label.
        MicrometerMetricsOptions metrics = new MicrometerMetricsOptions()
                .setEnabled(true)
                .setRegistryName(UUID.randomUUID().toString())
                .setLabels(EnumSet.of(Label.HTTP_CODE));
        EnumSet.complementOf(EnumSet.of(MetricsDomain.HTTP_SERVER)).forEach(metrics::addDisabledMetricsCategory);
        VertxOptions options = new VertxOptions()
                .setEventLoopPoolSize(1)
                // A node that comes back in a container has a new address.
                .setAddressResolverOptions(new AddressResolverOptions().setCacheMaxTimeToLive(1))
                .setWorkerPoolSize(4)
                .setInternalBlockingPoolSize(2)
                .setMaxEventLoopExecuteTime(TimeUnit.SECONDS.toNanos(10))
                .setFileSystemOptions(new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false))
                .setMetricsOptions(metrics);
        return Vertx.builder()
                .with(options)
                .withMetrics(new MicrometerMetricsFactory(meters))
                .build();
    }
}
