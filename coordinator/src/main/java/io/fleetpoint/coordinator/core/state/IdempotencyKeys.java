package io.fleetpoint.coordinator.core.state;

import io.fleetpoint.coordinator.core.model.HeapEstimate;
import io.fleetpoint.coordinator.log.Snapshot;
import io.fleetpoint.coordinator.log.Submitted;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The latest idempotency keys, each with the operation that it stands for. */
final class IdempotencyKeys {
    private static final int MAX_KEYS = 50_000;
    private static final long MAX_BYTES = 16 << 20;

    private final Map<String, Snapshot.Key> keys = new LinkedHashMap<>();
    private long bytes;

    IdempotencyKeys(Snapshot snapshot) {
        snapshot.getKeysList().forEach(this::add);
    }

    void saveTo(Snapshot.Builder snapshot) {
        snapshot.addAllKeys(keys.values());
    }

    Snapshot.@Nullable Key find(Submitted submitted) {
        return keys.get(submitted.getIdempotencyKey());
    }

    /** Keeps the request's key, if it has one. The key must be new. */
    void remember(Submitted submitted, long operationId) {
        if (!submitted.getIdempotencyKey().isEmpty()) {
            add(Snapshot.Key.newBuilder()
                    .setKey(submitted.getIdempotencyKey())
                    .setOperationId(operationId)
                    .setFingerprint(submitted.getFingerprint())
                    .build());
        }
    }

    private void add(Snapshot.Key key) {
        keys.put(key.getKey(), key);
        bytes += HeapEstimate.of(key);
        Iterator<Snapshot.Key> oldest = keys.values().iterator();
        while (keys.size() > MAX_KEYS || bytes > MAX_BYTES) {
            bytes -= HeapEstimate.of(oldest.next());
            oldest.remove();
        }
    }
}
