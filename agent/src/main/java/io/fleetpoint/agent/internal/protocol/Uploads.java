package io.fleetpoint.agent.internal.protocol;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps payloads until their leader stops listening, and delivers them one at a time. */
final class Uploads {
    static final long MAX_HEAP_BYTES = 64L << 20;
    static final long RETRY_NANOS = 250_000_000;
    private static final int MAX_KEPT = 64;

    private static final class Kept {
        final Job job;
        final Upload upload;
        boolean stored;
        long notBeforeNanos;

        Kept(Job job, Payload payload, long nowNanos) {
            this.job = job;
            this.upload = new Upload(job.operationId(), payload);
            this.notBeforeNanos = nowNanos;
        }
    }

    private final Ports ports;
    private final Session session;
    private final Holds holds;

    /** Oldest first. One that was stored stays, since the node that has it may die. */
    private final List<Kept> kept = new ArrayList<>();

    private @Nullable Kept inFlight;

    Uploads(Ports ports, Session session, Holds holds) {
        this.ports = ports;
        this.session = session;
        this.holds = holds;
    }

    void keep(Job job, Payload payload, long nowNanos) {
        while (!kept.isEmpty() && (kept.size() >= MAX_KEPT || heapBytes() + payload.heapBytes() > MAX_HEAP_BYTES)) {
            discard(kept.stream().filter(old -> old.stored).findFirst().orElse(kept.get(0)));
        }
        kept.add(new Kept(job, payload, nowNanos));
    }

    void sendAgain(Job job) {
        kept.stream().filter(one -> one.job.equals(job)).forEach(one -> one.stored = false);
    }

    void discardAll() {
        List.copyOf(kept).forEach(this::discard);
    }

    void ended(Upload.Ending ending, long nowNanos) {
        Kept sent = inFlight;
        inFlight = null;
        if (sent == null) {
            return;
        }
        sent.stored = ending == Upload.Ending.STORED;
        sent.notBeforeNanos = nowNanos + RETRY_NANOS;
        if (ending == Upload.Ending.DECLINED) {
            discard(sent);
        }
    }

    void advance(long nowNanos) {
        if (kept.isEmpty()) {
            return;
        }
        for (Kept one : List.copyOf(kept)) {
            if (one.job.isOverdue(nowNanos)) {
                discard(one);
            } else if (inFlight == null && session.isWelcomed() && isDue(one, nowNanos)) {
                start(one, nowNanos);
            }
        }
    }

    private boolean isDue(Kept one, long nowNanos) {
        long held = holds.heldId();
        boolean keptBack =
                one.job.uploadAfterResume && held != 0 && (one.job.safepointId == 0 || one.job.safepointId == held);
        return !one.stored && !keptBack && nowNanos - one.notBeforeNanos >= 0;
    }

    private void start(Kept one, long nowNanos) {
        inFlight = one;
        try {
            ports.startUpload(one.upload);
        } catch (RuntimeException | OutOfMemoryError e) {
            ended(Upload.Ending.FAILED, nowNanos);
        }
    }

    private long heapBytes() {
        return kept.stream().mapToLong(one -> one.upload.payload().heapBytes()).sum();
    }

    private void discard(Kept one) {
        if (kept.remove(one)) {
            one.upload.payload().discard();
        }
    }
}
