package io.fleetpoint.agent.internal.protocol;

import java.util.ArrayList;
import java.util.List;

/** Keeps payloads until their leader stops listening, and delivers them: one file and one other at a time, so that a heap dump never holds up a thread dump. */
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

    /** Oldest first. One that was stored stays, since the node that has it may die; but a file gives its disk space back. */
    private final List<Kept> kept = new ArrayList<>();

    private final List<Kept> inFlight = new ArrayList<>();

    Uploads(Ports ports, Session session, Holds holds) {
        this.ports = ports;
        this.session = session;
        this.holds = holds;
    }

    void keep(Job job, Payload payload, long nowNanos) {
        while (!kept.isEmpty() && (kept.size() >= MAX_KEPT || heapBytes() + payload.heapBytes() > MAX_HEAP_BYTES)) {
            discard(
                    kept.stream().filter(old -> old.stored).findFirst().orElse(kept.get(0)),
                    "the agent needed the memory");
        }
        kept.add(new Kept(job, payload, nowNanos));
    }

    void sendAgain(Job job) {
        kept.stream().filter(one -> one.job.equals(job)).forEach(one -> one.stored = false);
    }

    void discardAll() {
        List.copyOf(kept).forEach(one -> discard(one, "the agent has left"));
    }

    void ended(Upload upload, Upload.Ending ending, long nowNanos) {
        Kept sent = inFlight.stream()
                .filter(one -> one.upload.equals(upload))
                .findFirst()
                .orElse(null);
        if (sent == null) {
            return;
        }
        inFlight.remove(sent);
        sent.stored = ending == Upload.Ending.STORED;
        sent.notBeforeNanos = nowNanos + RETRY_NANOS;
        if (ending == Upload.Ending.DECLINED) {
            discard(sent, "the coordinator had no room for it, or no longer wanted it");
        } else if (sent.stored && upload.payload().isFile()) {
            discard(sent, "it went to an earlier leader");
        }
    }

    void advance(long nowNanos) {
        if (kept.isEmpty()) {
            return;
        }
        for (Kept one : List.copyOf(kept)) {
            if (one.job.isOverdue(nowNanos)) {
                discard(one, "its time ran out");
            } else if (isLaneFree(one) && session.isWelcomed() && isDue(one, nowNanos)) {
                start(one, nowNanos);
            }
        }
    }

    private boolean isLaneFree(Kept one) {
        return inFlight.stream()
                .noneMatch(other ->
                        other.upload.payload().isFile() == one.upload.payload().isFile());
    }

    private boolean isDue(Kept one, long nowNanos) {
        long held = holds.heldId();
        boolean keptBack =
                one.job.uploadAfterResume && held != 0 && (one.job.safepointId == 0 || one.job.safepointId == held);
        return !one.stored && !keptBack && nowNanos - one.notBeforeNanos >= 0;
    }

    private void start(Kept one, long nowNanos) {
        inFlight.add(one);
        try {
            ports.startUpload(one.upload);
        } catch (RuntimeException | OutOfMemoryError e) {
            ended(one.upload, Upload.Ending.FAILED, nowNanos);
        }
    }

    private long heapBytes() {
        return kept.stream().mapToLong(one -> one.upload.payload().heapBytes()).sum();
    }

    private void discard(Kept one, String why) {
        if (kept.remove(one)) {
            one.job.payloadGone = why;
            one.upload.payload().discard();
        }
    }
}
