package io.fleetpoint.coordinator.http;

import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.proto.Text;

/**
 * A limit on the bytes that open requests hold together. The first few bytes of each are not counted, so that large
 * requests cannot keep small ones out. Used only on the loop.
 */
final class ByteBudget {
    private final String what;
    private final long uncountedBytes;
    private final long limitBytes;
    private long takenBytes;

    ByteBudget(String what, long uncountedBytes, long limitBytes) {
        this.what = what;
        this.uncountedBytes = uncountedBytes;
        this.limitBytes = limitBytes;
    }

    Reservation open() {
        return new Reservation();
    }

    /** What one request holds. */
    final class Reservation {
        private long bytes;
        private boolean closed;

        /** Throws a 429 if there is no room for this much more. */
        void add(long more) {
            long extra = closed ? 0 : counted(bytes + more) - counted(bytes);
            if (extra > 0 && takenBytes > 0 && takenBytes + extra > limitBytes) {
                throw new ProblemException(
                        429, what + " already take " + Text.bytes(limitBytes) + "; try again shortly");
            }
            takenBytes += extra;
            bytes += closed ? 0 : more;
        }

        boolean isCounted() {
            return counted(bytes) > 0;
        }

        void close() {
            takenBytes -= counted(bytes);
            bytes = 0;
            closed = true;
        }

        private long counted(long held) {
            return Math.max(0, held - uncountedBytes);
        }
    }
}
