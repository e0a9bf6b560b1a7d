package io.fleetpoint.agent.internal.protocol;

/** One attempt to deliver a payload. */
public record Upload(long operationId, Payload payload) {
    public enum Outcome {
        STORED,
        /** The coordinator no longer wants it, or has no room. */
        DECLINED,
        /** Worth another attempt. */
        FAILED
    }
}
