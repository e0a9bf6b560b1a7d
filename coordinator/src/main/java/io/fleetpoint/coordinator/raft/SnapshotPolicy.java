package io.fleetpoint.coordinator.raft;

/** A snapshot replaces the log so far after this many entries or this many bytes, whichever comes first. */
public record SnapshotPolicy(long entries, long bytes) {
    public static final SnapshotPolicy DEFAULT = new SnapshotPolicy(8192, 16 << 20);
}
