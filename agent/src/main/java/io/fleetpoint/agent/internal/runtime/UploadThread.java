package io.fleetpoint.agent.internal.runtime;

import io.fleetpoint.agent.internal.link.Endpoint;
import io.fleetpoint.agent.internal.link.Uploader;
import io.fleetpoint.agent.internal.link.Wire;
import io.fleetpoint.agent.internal.protocol.Upload;
import io.fleetpoint.agent.internal.settings.Settings;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes one upload at a time, and lets the watchdog cut off one that has stalled. */
final class UploadThread {
    private static final long STALL_NANOS = 30_000_000_000L;

    private final Settings settings;
    private final ExecutorService pool = Threads.onDemand("upload");
    private volatile @Nullable Wire wire;
    private volatile long progressNanos;

    UploadThread(Settings settings) {
        this.settings = settings;
    }

    void start(Endpoint endpoint, Upload upload, Consumer<Upload.Ending> ended) {
        pool.execute(() -> {
            Upload.Ending ending = Upload.Ending.FAILED;
            try (Wire next = new Wire(endpoint, settings.token())) {
                progressed();
                wire = next;
                if (!pool.isShutdown()) {
                    ending = Uploader.put(next, settings.profile().instanceId(), upload, this::progressed);
                }
            } catch (IOException e) {
                // The protocol tries again for as long as the leader listens.
            } finally {
                wire = null;
                ended.accept(ending);
            }
        });
    }

    /** A socket has no timeout for writing. */
    void cutIfStalled() {
        Wire open = wire;
        if (open != null && System.nanoTime() - progressNanos > STALL_NANOS) {
            open.close();
        }
    }

    void shutdown() {
        pool.shutdown();
        cut();
    }

    /** Fails the upload in flight, if any. */
    void cut() {
        Wire open = wire;
        if (open != null) {
            open.close();
        }
    }

    private void progressed() {
        progressNanos = System.nanoTime();
    }
}
