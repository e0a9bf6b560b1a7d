package io.fleetpoint.agent.internal.protocol;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A result too large for a control frame. */
public interface Payload {
    long size();

    /** How much of the host's heap it occupies. */
    long heapBytes();

    /** Reads it from the start; any number of times. */
    InputStream open() throws IOException;

    /** It will not be uploaded again. Must not block. */
    default void discard() {}

    static Payload of(byte[] bytes) {
        return new Payload() {
            @Override
            public long size() {
                return bytes.length;
            }

            @Override
            public long heapBytes() {
                return bytes.length;
            }

            @Override
            public InputStream open() {
                return new ByteArrayInputStream(bytes);
            }
        };
    }
}
