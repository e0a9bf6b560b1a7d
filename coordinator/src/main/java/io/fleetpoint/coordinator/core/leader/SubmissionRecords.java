package io.fleetpoint.coordinator.core.leader;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.coordinator.core.catalogue.Specs;
import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.coordinator.core.model.Request;
import io.fleetpoint.coordinator.log.Spec;
import io.fleetpoint.coordinator.log.Submitted;

/** Turns a request into its record, with the terms on which every node will admit it. */
final class SubmissionRecords {
    private static final int MAX_KEY_CHARS = 128;
    private static final long QUEUE_BYTES = 24 << 20;
    /** Large operations must not be able to keep a pause out. */
    private static final long QUEUE_BYTES_FOR_A_PAUSE = 32 << 20;

    private SubmissionRecords() {}

    static void checkKey(String idempotencyKey) {
        if (idempotencyKey.length() > MAX_KEY_CHARS) {
            throw new ProblemException(400, "the Idempotency-Key is longer than " + MAX_KEY_CHARS + " characters");
        }
    }

    /** Throws a {@link ProblemException} if the token may not ask for this. */
    static Submitted.Builder record(Request.Submit submit, Permissions permissions) {
        String key = submit.idempotencyKey();
        checkKey(key);
        Spec spec = permissions.confine(submit.spec());
        return Submitted.newBuilder()
                .setSpec(spec)
                .setIdempotencyKey(permissions.own(key))
                .setFingerprint(key.isEmpty() ? 0 : Specs.fingerprint(spec))
                .setScope(
                        permissions.scope().matchesAll()
                                ? ""
                                : permissions.scope().toString())
                .setQueueLimitBytes(Specs.isPause(spec) ? QUEUE_BYTES_FOR_A_PAUSE : QUEUE_BYTES);
    }
}
