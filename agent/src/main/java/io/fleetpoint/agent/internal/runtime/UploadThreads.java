package io.fleetpoint.agent.internal.runtime;

import io.fleetpoint.agent.internal.link.Endpoint;
import io.fleetpoint.agent.internal.link.Uploader;
import io.fleetpoint.agent.internal.link.Wire;
import io.fleetpoint.agent.internal.protocol.Upload;
import io.fleetpoint.agent.internal.settings.Settings;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

/** Makes each upload on a thread of its own, and lets the watchdog cut off one that has stalled. */
final class UploadThreads {
    private static final long STALL_NANOS = 30_000_000_000L;

    private final Settings settings;
    private final ExecutorService pool = Threads.onDemand("upload");

    /** Each open connection, and when it last made progress. */
    private final Map<Wire, Long> wires = new ConcurrentHashMap<>();

    UploadThreads(Settings settings) {
        this.settings = settings;
    }

    void start(Endpoint endpoint, Upload upload, Consumer<Upload.Ending> ended) {
        pool.execute(() -> {
            Upload.Ending ending = Upload.Ending.FAILED;
            try {
                ending = attempt(endpoint, upload);
            } catch (IOException e) {
                // The protocol tries again for as long as the leader listens.
            } finally {
                ended.accept(ending);
            }
        });
    }

    private Upload.Ending attempt(Endpoint endpoint, Upload upload) throws IOException {
        Wire wire = new Wire(endpoint, settings.token(), settings.tlsCa());
        try (wire) {
            Runnable progressed = () -> wires.put(wire, System.nanoTime());
            progressed.run();
            return pool.isShutdown()
                    ? Upload.Ending.FAILED
                    : Uploader.put(wire, settings.profile().instanceId(), upload, progressed);
        } finally {
            wires.remove(wire);
        }
    }

    /** A socket has no timeout for writing. */
    void cutIfStalled() {
        wires.forEach((wire, progressNanos) -> {
            if (System.nanoTime() - progressNanos > STALL_NANOS) {
                wire.close();
            }
        });
    }

    void shutdown() {
        pool.shutdown();
        cut();
    }

    /** Fails the uploads in flight. */
    void cut() {
        wires.keySet().forEach(Wire::close);
    }
}
