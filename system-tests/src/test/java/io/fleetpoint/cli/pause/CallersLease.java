package io.fleetpoint.cli.pause;

/** Lends the command line's own {@link PromisedTime} to the simulation's callers. */
public final class CallersLease {
    private final PromisedTime lease;

    public CallersLease(long sentNanos, long validForMillis) {
        this(PromisedTime.promised(sentNanos, validForMillis));
    }

    private CallersLease(PromisedTime lease) {
        this.lease = lease;
    }

    public CallersLease extendedBy(CallersLease later) {
        return new CallersLease(lease.extendedBy(later.lease));
    }

    public boolean hasTimeLeft(long nowNanos) {
        return lease.leftNanos(nowNanos) > 0;
    }

    public long renewInNanos(long nowNanos) {
        return lease.renewInNanos(nowNanos);
    }
}
