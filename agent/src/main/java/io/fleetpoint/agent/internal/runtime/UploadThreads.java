package io.fleetpoint.agent.internal.runtime;

import io.fleetpoint.agent.internal.link.HttpConnection;
import io.fleetpoint.agent.internal.link.Uploader;
import io.fleetpoint.agent.internal.protocol.Upload;
import io.fleetpoint.agent.internal.settings.Endpoint;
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
    private final ExecutorService pool = AgentThreads.onDemand("upload");

    /** Each open connection, and when it last made progress. */
    private final Map<HttpConnection, Long> connections = new ConcurrentHashMap<>();

    UploadThreads(Settings settings) {
        this.settings = settings;
    }

    void start(Endpoint endpoint, Upload upload, Consumer<Upload.Outcome> ended) {
        pool.execute(() -> {
            Upload.Outcome outcome = Upload.Outcome.FAILED;
            try {
                outcome = attempt(endpoint, upload);
            } catch (IOException e) {
                // The protocol tries again for as long as the leader listens.
            } finally {
                ended.accept(outcome);
            }
        });
    }

    private Upload.Outcome attempt(Endpoint endpoint, Upload upload) throws IOException {
        HttpConnection connection = new HttpConnection(endpoint, settings.token(), settings.tlsCa());
        try (connection) {
            Runnable progressed = () -> connections.put(connection, System.nanoTime());
            progressed.run();
            return pool.isShutdown()
                    ? Upload.Outcome.FAILED
                    : Uploader.put(connection, settings.protocol().instanceId(), upload, progressed);
        } finally {
            connections.remove(connection);
        }
    }

    /** A socket has no timeout for writing. */
    void cutIfStalled() {
        connections.forEach((connection, progressNanos) -> {
            if (System.nanoTime() - progressNanos > STALL_NANOS) {
                connection.close();
            }
        });
    }

    void shutdown() {
        pool.shutdown();
        cut();
    }

    /** Fails the uploads in flight. */
    void cut() {
        connections.keySet().forEach(HttpConnection::close);
    }
}
